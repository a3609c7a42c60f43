// Follows the pages' fenced blocks, to the letter.
#include <filesystem>
#include <functional>
#include <optional>

#include "sql/shop.hpp"

namespace firn::test {
namespace {

struct PageBlock {
  std::string language;
  std::string text;
};

/// The blocks of the sections whose headings start with `heading`; of the whole page if it is
/// empty.
std::vector<PageBlock> blocks_under(const std::string& page, const std::string& heading) {
  std::vector<PageBlock> blocks;
  bool wanted = heading.empty();
  bool inside = false;
  for (const std::string& line : lines_of(read_file(source_path(page)))) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside && wanted) blocks.push_back({line.substr(3)});
    } else if (inside && wanted) {
      blocks.back().text += line + "\n";
    } else if (line.starts_with("## ")) {
      wanted = line.substr(3).starts_with(heading);
    }
  }
  return blocks;
}

void follow(const Shop& shop, const std::vector<PageBlock>& blocks,
            const std::function<void()>& after_each) {
  const TempDir directory;
  Environment environment = shop.environment;
  environment["PATH"] =
      std::filesystem::path(firn_path()).parent_path().string() + ":/usr/bin:/bin";
  ASSERT_FALSE(blocks.empty());
  for (const auto& [language, text] : blocks) {
    const Arguments command =
        language == "sql"
            ? Arguments{"psql", "-v", "ON_ERROR_STOP=1", shop.url()}
            : Arguments{"env", "-C", directory.path(), "bash", "-e", "-o", "pipefail"};
    // As the guide says: a step that ends in a lock timeout is run again.
    Outcome outcome;
    int tries = 0;
    do {
      outcome = Process(command, environment, text).wait();
    } while (outcome.err.find("lock timeout") != std::string::npos && ++tries < 100);
    ASSERT_EQ(outcome.status, 0) << text << outcome.out << outcome.err;
    after_each();
  }
}

/// The guide's tables, with rows from years ago, under writers that add and change orders. Each
/// line repeats its order's reference, which shows whether it still belongs to the same one.
class MovingATable : public testing::Test {
 protected:
  void SetUp() override {
    const auto tables = blocks_under(guide, "The example");
    ASSERT_EQ(tables.size(), 1U);
    shop_.sql(tables[0].text +
              "INSERT INTO orders (reference, created_at) SELECT gen_random_uuid(), "
              "timestamptz '2019-01-01 00:00Z' + n / 3 * interval '1h 1.5ms' FROM "
              "generate_series(1, 12000) n;"
              "INSERT INTO order_lines (order_id, item) SELECT id, reference FROM orders;"
              "CREATE INDEX ON orders (created_at); CREATE TABLE before AS SELECT * FROM orders; "
              "ANALYZE");
    writers_.emplace(shop_.url(), R"(\set n random(0, 3999)
BEGIN;
INSERT INTO orders (reference) VALUES (gen_random_uuid()) RETURNING id, reference \gset
INSERT INTO order_lines (order_id, item) VALUES (:id, ':reference');
UPDATE orders SET reference = reference WHERE id = (SELECT min(id) FROM orders WHERE created_at =
  timestamptz '2019-01-01 00:00Z' + :n * interval '1h 1.5ms') RETURNING id, reference \gset
INSERT INTO order_lines (order_id, item) VALUES (:id, ':reference');
UPDATE order_lines SET item = item WHERE order_id = :id;
COMMIT;
\sleep 5 ms
)",
                     2);
  }

  void await_writes() {
    const std::string orders = shop_.sql("SELECT count(*) FROM orders");
    wait_for("a write", [&] {
      return !writers_->undisturbed() || shop_.sql("SELECT count(*) FROM orders") != orders;
    });
    ASSERT_TRUE(writers_->undisturbed());
  }

  void move(const std::string& way) {
    await_writes();
    for (const std::string& heading : {std::string("First"), way}) {
      ASSERT_NO_FATAL_FAILURE(follow(shop_, blocks_under(guide, heading), [&] { await_writes(); }));
    }
    EXPECT_EQ(shop_.sql("SELECT count(*) FROM order_lines LEFT JOIN orders ON orders.id = order_id "
                        "WHERE reference IS DISTINCT FROM item"),
              "0");
    EXPECT_EQ(
        shop_.sql("INSERT INTO orders (reference) VALUES ('last') RETURNING firn.id_worker(id)"),
        "1023");
    EXPECT_THAT(psql(shop_.url(), "INSERT INTO order_lines (order_id, item) VALUES (-1, '')").err,
                testing::HasSubstr("violates foreign key"));
  }

  static constexpr const char* guide = "docs/moving-a-table.md";
  Shop shop_;
  std::optional<Writers> writers_;
};

TEST_F(MovingATable, KeepingItsKeys) {
  ASSERT_NO_FATAL_FAILURE(move("Keeping"));
  EXPECT_EQ(shop_.sql("SELECT count(*) FROM before JOIN orders USING (id, reference)"), "12000");
}

TEST_F(MovingATable, WithNewKeys) {
  ASSERT_NO_FATAL_FAILURE(move("Giving"));
  EXPECT_EQ(
      shop_.sql(
          "SELECT count(*) FROM before JOIN orders USING (reference) WHERE before.id = old_id "
          "AND firn.id_time(orders.id) = date_trunc('milliseconds', before.created_at)"),
      "12000");
  EXPECT_EQ(shop_.sql("SELECT pg_get_constraintdef(oid) FROM pg_constraint "
                      "WHERE conrelid = 'orders'::regclass"),
            "PRIMARY KEY (id)");
}

TEST(SqlPage, WorksFromTopToBottom) {
  const Shop shop;
  follow(shop, blocks_under("docs/sql.md", ""), [] {});
  EXPECT_EQ(shop.sql("SELECT to_regnamespace('firn')"), "");
}

}  // namespace
}  // namespace firn::test
