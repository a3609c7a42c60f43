-- Things that frameworks do not make, and that a move must carry over.
CREATE TABLE orders (id serial PRIMARY KEY, reference text NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(), updated_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE lines (order_id integer NOT NULL REFERENCES orders, position int NOT NULL,
  reference text NOT NULL, PRIMARY KEY (order_id, position), UNIQUE (order_id, reference),
  CHECK (order_id > 0 AND position > 0)) WITH (fillfactor = 80);
ALTER TABLE lines CLUSTER ON lines_pkey, REPLICA IDENTITY USING INDEX lines_pkey;
CREATE INDEX lines_by_shard ON lines ((order_id % 16)) INCLUDE (order_id) WHERE position > 1;
CREATE STATISTICS lines_together ON order_id, position FROM lines;
COMMENT ON CONSTRAINT lines_order_id_fkey ON lines IS 'It''s $$ required';
COMMENT ON INDEX lines_by_shard IS 'For the packers';
GRANT SELECT (order_id) ON lines TO PUBLIC;
CREATE VIEW recent AS SELECT reference FROM orders WHERE created_at > now() - interval '1 day';
CREATE TABLE "odd; ""name""" ("of $step$ %s" smallint, day date) PARTITION BY RANGE (day);
CREATE TABLE odd_rest PARTITION OF "odd; ""name""" DEFAULT;
CREATE INDEX odd_index ON "odd; ""name""" ("of $step$ %s");
ALTER TABLE "odd; ""name""" ADD FOREIGN KEY ("of $step$ %s") REFERENCES orders ON DELETE SET NULL;
CREATE TABLE strays (order_id bigint);
INSERT INTO strays VALUES (7), (-7);
ALTER TABLE strays ADD FOREIGN KEY (order_id) REFERENCES orders NOT VALID;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS
  $$ BEGIN NEW.updated_at := now(); RETURN NEW; END $$;
CREATE TRIGGER touch BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION touch();

-- Rows from years ago. Each line repeats its order's reference.
INSERT INTO orders (reference, created_at, updated_at)
  SELECT n, '2019-01-01 00:00Z'::timestamptz + n / 3 * interval '1h 1.5ms', '2020-01-01'
  FROM generate_series(1, 600) n;
INSERT INTO lines SELECT id, 1, reference FROM orders;
INSERT INTO odd_rest SELECT generate_series(1, 600, 3), '2020-01-01';
