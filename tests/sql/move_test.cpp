// `firn sql move` under writes, with the catalogue and every row compared before and after.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sql/shop.hpp"

namespace firn::test {
namespace {

using testing::HasSubstr;

struct Schema {
  std::string file;
  /// Names as in SQL.
  std::string orders;
  std::string created;
  std::string lines;
  std::string order_id;
  /// What an insert into `orders` has after its reference.
  std::string more_columns;
  std::string more_values;
  /// All that a move should do to the catalogue, apart from the default.
  std::string change;
};

constexpr const char* free_the_sequence = "ALTER SEQUENCE orders_id_seq AS bigint OWNED BY NONE;";

/// The end of a query for the move's session, while an index's function holds it up.
constexpr const char* rewriting =
    " FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep' "
    "AND query LIKE 'DO $step$%'";

const std::vector<Schema>& schemas() {
  static const std::vector<Schema> all = {
      {"django", "shop_order", "created_at", "shop_line", "order_id", ", created_at", ", now()",
       R"(ALTER TABLE shop_order ALTER id DROP IDENTITY;
          ALTER TABLE shop_order ALTER id TYPE bigint, ALTER parent_id TYPE bigint;
          ALTER TABLE shop_line ALTER order_id TYPE bigint;
          ALTER TABLE shop_order_tags ALTER order_id TYPE bigint;
          ALTER TABLE shop_gift ALTER order_ptr_id TYPE bigint;
          ALTER TABLE shop_card ALTER gift_id TYPE bigint;)"},
      {"rails", "orders", "created_at", "lines", "order_id", ", created_at, updated_at",
       ", now(), now()",
       std::string(free_the_sequence) + "ALTER TABLE lines ALTER order_id TYPE bigint;"},
      {"prisma", R"("Order")", R"("createdAt")", R"("Line")", R"("orderId")", "", "",
       R"(ALTER SEQUENCE "Order_id_seq" AS bigint OWNED BY NONE;
          ALTER TABLE "Order" ALTER id TYPE bigint, ALTER "parentId" TYPE bigint;
          ALTER TABLE "Line" ALTER "orderId" TYPE bigint;
          ALTER TABLE "Note" ALTER "orderId" TYPE bigint;
          ALTER TABLE "_OrderToTag" ALTER "A" TYPE bigint;)"},
      {"by_hand", "orders", "created_at", "lines", "order_id", "", "",
       std::string(free_the_sequence) + R"(ALTER TABLE orders ALTER id TYPE bigint;
          ALTER TABLE lines ALTER order_id TYPE bigint;
          ALTER TABLE "odd; ""name""" ALTER "of $step$ %s" TYPE bigint;)"}};
  return all;
}

/// The schema `public`, as the backup role dumps it.
std::string catalogue_of(const Shop& shop) {
  std::string catalogue;
  for (const std::string& line :
       lines_of(output_of({"pg_dump", "--schema-only", "--schema=public",
                           "--exclude-table=*_old_keys", shop.url() + "?user=backup"}))) {
    if (!line.starts_with('\\')) catalogue += line + "\n";
  }
  return catalogue;
}

/// Every row of every table, sorted, with each key in the table `old_keys` put back.
std::vector<std::string> rows_of(const Shop& shop, const std::string& old_keys = {}) {
  const std::string keys = old_keys.empty() ? "(SELECT 0 old_id, 0 new_id LIMIT 0)" : old_keys;
  auto rows = lines_of(
      shop.sql("SELECT format($$SELECT %L, string_agg(coalesce(k.old_id::text, value, 'NULL'), ' ' "
               "ORDER BY key) FROM ONLY %s t CROSS JOIN jsonb_each_text(to_jsonb(t)) LEFT JOIN " +
               keys +
               " k ON k.new_id::text = value GROUP BY t.ctid$$, relname, oid::regclass) FROM "
               "pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' \\gexec\n") +
      "\n");
  std::ranges::sort(rows);
  return rows;
}

class MovingASchema : public testing::TestWithParam<std::tuple<std::size_t, bool>> {};

TEST_P(MovingASchema, ChangesOnlyTheKeys) {
  const auto& [index, new_keys] = GetParam();
  const Schema& schema = schemas().at(index);
  const Shop shop;
  shop.install();
  shop.sql(read_file(source_path("tests/sql/schemas/" + schema.file + ".sql")));
  shop.allow_backups();
  const Shop expected(shared_postgres(), "TEMPLATE " + shop.name());
  expected.sql(fmt::format("{} ALTER TABLE {} ALTER id SET DEFAULT firn.next_id()", schema.change,
                           schema.orders));
  const auto old_rows = rows_of(shop);
  ASSERT_GT(old_rows.size(), 1400U);

  // They lock the tables in the opposite order to the move, and read the key as PHP does.
  Writers writers(shop.url(),
                  fmt::format(R"(\set n random(1, 600)
BEGIN;
UPDATE {1} SET position = position WHERE reference = ':n';
INSERT INTO {0} (reference{3}) VALUES (gen_random_uuid(){4}) RETURNING reference \gset
SELECT lastval() AS id \gset
INSERT INTO {1} ({2}, position, reference) VALUES (:id, 1, ':reference');
COMMIT;
\sleep 5 ms
)",
                              schema.orders, schema.lines, schema.order_id, schema.more_columns,
                              schema.more_values),
                  2);
  std::string table = schema.orders;
  std::erase(table, '"');
  Arguments move = {"sql", "move", table, "--widen"};
  if (new_keys) move.insert(move.end(), {"--new-keys", "--leave=comments.subject_id"});
  ASSERT_TRUE(writers.undisturbed());
  await_more_rows(shop.url(), 5, schema.orders);
  const Outcome moved = shop.firn(move);
  ASSERT_EQ(moved.status, 0) << moved.out << moved.err;
  ASSERT_TRUE(writers.undisturbed());
  await_more_rows(shop.url(), 5, schema.orders);
  EXPECT_THAT(shop.firn(move).out, HasSubstr("has been moved already"));
  EXPECT_TRUE(writers.undisturbed());

  EXPECT_EQ(catalogue_of(shop), catalogue_of(expected));
  EXPECT_EQ(shop.back_up().err, "");
  EXPECT_TRUE(std::ranges::includes(
      rows_of(shop, new_keys ? fmt::format(R"("{}_old_keys")", table) : ""), old_rows));
  EXPECT_EQ(shop.sql(fmt::format("SELECT count(*) FROM {} o FULL JOIN {} l ON o.id = {} WHERE "
                                 "o.reference IS DISTINCT FROM l.reference",
                                 schema.orders, schema.lines, schema.order_id)),
            "0");
  // The old rows have ids of their times, or none has; and the newest has an id.
  EXPECT_EQ(shop.sql(fmt::format(
                "SET timezone = 'UTC'; SELECT count(*) FILTER (WHERE {1} < '2020-01-01' AND "
                "firn.id_time(id) = date_trunc('milliseconds', {1})), firn.id_worker(max(id)) "
                "FROM {0}",
                schema.orders, schema.created)),
            (new_keys ? "600|" : "0|") + shop.worker());
}

INSTANTIATE_TEST_SUITE_P(Schemas, MovingASchema,
                         testing::Combine(testing::Range<std::size_t>(0, schemas().size()),
                                          testing::Bool()),
                         [](const auto& test) {
                           return schemas().at(std::get<0>(test.param)).file +
                                  (std::get<1>(test.param) ? "_with_new_keys" : "");
                         });

TEST(SqlMove, KeepsABigintKeyWithoutARewriteWhateverRestsOnIt) {
  const Shop shop;
  shop.install();
  shop.sql(R"(CREATE SCHEMA "Sales"; CREATE TABLE "Sales".orders (id bigserial, day date,
        PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
      CREATE TABLE rest PARTITION OF "Sales".orders DEFAULT;
      CREATE VIEW keys AS SELECT id FROM "Sales".orders;
      CREATE PUBLICATION feed FOR TABLE rest)");
  const std::string file = shop.sql("SELECT pg_relation_filenode('rest')");
  // This session has drawn from the sequence before the move.
  const Outcome session =
      psql(shop.url(), fmt::format(R"(INSERT INTO "Sales".orders (day) VALUES (now());
\! {} sql move Sales.orders --database {} > /dev/null
INSERT INTO rest (day) VALUES (now()) RETURNING id > firn.lowest_id(now() - interval '1h');
SELECT currval('"Sales".orders_id_seq'))",
                                   firn_path(), shop.url()));
  EXPECT_EQ(session.out, "t\n");
  EXPECT_TRUE(refused(session, "is not yet defined in this session"));
  EXPECT_EQ(shop.sql(R"(SELECT nextval('"Sales".orders_id_seq'), pg_relation_filenode('rest'))"),
            "2|" + file);
}

TEST(SqlMove, ReadsLocalTimesAndMoreRowsThanABatch) {
  const Shop shop;
  shop.install();
  shop.sql(
      "CREATE TABLE orders (id bigserial PRIMARY KEY, placed timestamp, n int);"
      "INSERT INTO orders (placed, n) SELECT '2021-07-01 12:00', generate_series(1, 50001)");
  const Outcome moved = shop.firn(
      {"sql", "move", "orders", "--new-keys", "--time-column=placed", "--zone=Europe/Berlin"});
  ASSERT_EQ(moved.status, 0) << moved.err;
  EXPECT_EQ(shop.sql("SELECT count(*) FROM orders JOIN orders_old_keys ON (id, n) = (new_id, "
                     "old_id) WHERE firn.id_time(id) = '2021-07-01 10:00Z'"),
            "50001");
}

TEST(SqlMove, ChangesNothingIfItRunsOutOfTimeOrLosesItsConnection) {
  const Shop shop;
  shop.install();
  shop.sql(R"(CREATE TABLE slowly AS SELECT 0 AS seconds;
      CREATE FUNCTION slow(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS
        'BEGIN PERFORM pg_sleep(seconds) FROM public.slowly; RETURN true; END';
      CREATE TABLE orders (id serial PRIMARY KEY); CREATE INDEX ON orders (slow(id));
      CREATE TABLE lines (order_id int REFERENCES orders);
      INSERT INTO orders DEFAULT VALUES; UPDATE slowly SET seconds = 1000)");
  shop.allow_backups();
  const std::string before = catalogue_of(shop);
  EXPECT_THAT(shop.firn({"sql", "move", "orders", "--widen", "--dry-run"}).out,
              HasSubstr("ALTER TABLE lines ALTER order_id TYPE bigint;"));
  EXPECT_TRUE(refused(shop.firn({"sql", "move", "orders", "--widen", "--max-pause=500ms"}),
                      "allow longer with --max-pause"));

  Process move({firn_path(), "sql", "move", "orders", "--widen", "--database", shop.url()});
  wait_for("the rewrite", [&] {
    return shop.sql(std::string("SELECT pg_terminate_backend(pid)") + rewriting) == "t";
  });
  EXPECT_TRUE(refused(move.wait(), "nothing was changed"));
  EXPECT_EQ(catalogue_of(shop), before);

  shop.sql("UPDATE slowly SET seconds = 0");
  EXPECT_THAT(shop.firn({"sql", "move", "orders", "--widen"}).out, HasSubstr("moved orders"));
}

TEST(SqlMove, GivesWayToABackupThatStartsDuringTheRewrite) {
  const Shop shop;
  shop.install();
  // The rewrite lasts until somebody waits for the table.
  shop.sql(R"(CREATE FUNCTION slow(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
        WHILE current_setting('application_name') = 'firn'
          AND NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01);
        END LOOP; RETURN true; END $$;
      CREATE TABLE orders (id serial PRIMARY KEY, note text); CREATE INDEX ON orders (slow(id));
      INSERT INTO orders (note) VALUES ('precious'))");
  shop.allow_backups();
  Process move({firn_path(), "sql", "move", "orders", "--widen", "--database", shop.url()});
  wait_for("the rewrite", [&] { return shop.sql(std::string("SELECT true") + rewriting) == "t"; });
  EXPECT_THAT(shop.back_up().out, HasSubstr("precious"));
  EXPECT_TRUE(refused(move.wait(), "pg_dump is running"));
}

TEST(SqlMove, LetsWritersPassWhileItWaitsAndThenChecksAgain) {
  const Shop shop;
  shop.install();
  shop.sql("CREATE TABLE orders (id serial PRIMARY KEY); CREATE TABLE late (n int)");
  const auto has_lock = [&](const std::string& mode) {
    return shop.sql(
               "SELECT count(*) FROM pg_locks WHERE relation = 'orders'::regclass AND mode = '" +
               mode + "' AND pid <> pg_backend_pid()") == "1";
  };
  // It keeps the table in use until `late` has a row.
  Process holder({"psql", "-XqAt", shop.url()}, {}, R"(BEGIN; SELECT FROM orders;
      DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM late) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$;
      COMMIT)");
  wait_for("the reader", [&] { return has_lock("AccessShareLock"); });
  Process move({firn_path(), "sql", "move", "orders", "--widen", "--database", shop.url()});
  wait_for("the move", [&] { return has_lock("AccessExclusiveLock"); });
  EXPECT_EQ(shop.sql("INSERT INTO orders DEFAULT VALUES RETURNING id"), "1");
  shop.sql("CREATE TABLE lines (order_id int); INSERT INTO late VALUES (1)");
  EXPECT_TRUE(refused(move.wait(), "lines.order_id may hold these keys"));
  EXPECT_EQ(holder.wait().status, 0);
}

}  // namespace
}  // namespace firn::test
