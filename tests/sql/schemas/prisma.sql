-- What Prisma's schema engine printed for an Int key, with a self-relation, an implicit many-to-many
-- relation and a composite key that another model refers to.
CREATE TABLE "Tag" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    CONSTRAINT "Tag_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "Order" (
    "id" SERIAL NOT NULL,
    "reference" TEXT NOT NULL,
    "parentId" INTEGER,
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT "Order_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "Line" (
    "orderId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "reference" TEXT NOT NULL,
    CONSTRAINT "Line_pkey" PRIMARY KEY ("orderId","position")
);
CREATE TABLE "Note" (
    "id" SERIAL NOT NULL,
    "orderId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    CONSTRAINT "Note_pkey" PRIMARY KEY ("id")
);
CREATE TABLE "_OrderToTag" (
    "A" INTEGER NOT NULL,
    "B" INTEGER NOT NULL,
    CONSTRAINT "_OrderToTag_AB_pkey" PRIMARY KEY ("A","B")
);
CREATE UNIQUE INDEX "Tag_name_key" ON "Tag"("name");
CREATE UNIQUE INDEX "Order_reference_key" ON "Order"("reference");
CREATE INDEX "_OrderToTag_B_index" ON "_OrderToTag"("B");
ALTER TABLE "Order" ADD CONSTRAINT "Order_parentId_fkey" FOREIGN KEY ("parentId") REFERENCES "Order"("id") ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE "Line" ADD CONSTRAINT "Line_orderId_fkey" FOREIGN KEY ("orderId") REFERENCES "Order"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "Note" ADD CONSTRAINT "Note_orderId_position_fkey" FOREIGN KEY ("orderId", "position") REFERENCES "Line"("orderId", "position") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "_OrderToTag" ADD CONSTRAINT "_OrderToTag_A_fkey" FOREIGN KEY ("A") REFERENCES "Order"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "_OrderToTag" ADD CONSTRAINT "_OrderToTag_B_fkey" FOREIGN KEY ("B") REFERENCES "Tag"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Rows from years ago. Each line repeats its order's reference.
INSERT INTO "Order" (reference, "parentId", "createdAt")
  SELECT n, nullif(n / 2, 0), '2019-01-01'::timestamp + n / 3 * interval '1h 1.5ms'
  FROM generate_series(1, 600) n;
INSERT INTO "Line" SELECT id, 1, reference FROM "Order";
INSERT INTO "Note" ("orderId", position) SELECT generate_series(1, 600, 5), 1;
INSERT INTO "Tag" (name) VALUES ('urgent');
INSERT INTO "_OrderToTag" SELECT generate_series(1, 600, 3), 1;
