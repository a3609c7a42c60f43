-- What Active Record 6.1 ran for a table with a self-reference, an integer reference, a join table
-- and a polymorphic association.
CREATE TABLE "tags" ("id" bigserial primary key, "name" character varying NOT NULL);
CREATE TABLE "orders" ("id" bigserial primary key, "reference" character varying NOT NULL, "parent_id" bigint, "created_at" timestamp(6) NOT NULL, "updated_at" timestamp(6) NOT NULL, CONSTRAINT "fk_rails_39ac3adb21" FOREIGN KEY ("parent_id") REFERENCES "orders" ("id") ON DELETE SET NULL);
CREATE UNIQUE INDEX "index_orders_on_reference" ON "orders" ("reference");
CREATE INDEX "index_orders_on_parent_id" ON "orders" ("parent_id");
CREATE TABLE "lines" ("id" bigserial primary key, "order_id" integer NOT NULL, "position" integer NOT NULL, "reference" character varying, CONSTRAINT "fk_rails_1e8fdc3ae1" FOREIGN KEY ("order_id") REFERENCES "orders" ("id") ON DELETE CASCADE, CONSTRAINT chk_rails_1d191de15b CHECK (order_id > 0 AND position >= 0));
CREATE INDEX "index_lines_on_order_id" ON "lines" ("order_id");
CREATE UNIQUE INDEX "index_lines_on_order_id_and_position" ON "lines" ("order_id", "position");
CREATE TABLE "orders_tags" ("order_id" bigint NOT NULL, "tag_id" bigint NOT NULL, CONSTRAINT "fk_rails_0e79847a39" FOREIGN KEY ("order_id") REFERENCES "orders" ("id") , CONSTRAINT "fk_rails_0f647ed31b" FOREIGN KEY ("tag_id") REFERENCES "tags" ("id") );
CREATE UNIQUE INDEX "index_orders_tags_on_order_id_and_tag_id" ON "orders_tags" ("order_id", "tag_id");
CREATE TABLE "comments" ("id" bigserial primary key, "subject_type" character varying, "subject_id" bigint, "body" text);
CREATE INDEX "index_comments_on_subject" ON "comments" ("subject_type", "subject_id");

-- Rows from years ago. Each line repeats its order's reference.
INSERT INTO orders (reference, parent_id, created_at, updated_at)
  SELECT n, nullif(n / 2, 0), '2019-01-01'::timestamp + n / 3 * interval '1h 1.5ms', '2020-01-01'
  FROM generate_series(1, 600) n;
INSERT INTO lines (order_id, position, reference) SELECT id, 1, reference FROM orders;
INSERT INTO tags (name) VALUES ('urgent');
INSERT INTO orders_tags SELECT generate_series(1, 600, 3), 1;
INSERT INTO comments (subject_type, subject_id) VALUES ('Tag', 1);
