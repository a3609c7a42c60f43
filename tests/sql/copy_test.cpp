// A copy of a database does not issue the original's ids.
#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "sql/shop.hpp"

namespace firn::test {
namespace {

using testing::HasSubstr;

constexpr const char* replace_original = "SELECT firn.replace_original();";

TEST(SqlCopy, RefusesUntilItHasANumberOfItsOwn) {
  const Shop shop;
  shop.install();
  shop.sql(insert_some);
  Shop by_template(shared_postgres(), "TEMPLATE " + shop.name());
  Shop by_dump;
  by_dump.sql(output_of({"pg_dump", shop.url()}));
  Shop by_schema;
  by_schema.sql(output_of({"pg_dump", "--schema-only", shop.url()}));
  Shop by_script;
  by_script.sql(shop.firn({"sql", "print"}).out);

  std::set workers = {shop.worker()};
  for (Shop* copy : {&by_template, &by_dump, &by_schema, &by_script}) {
    copy->environment = shop.environment;
    EXPECT_TRUE(refused(psql(copy->url(), "SELECT firn.next_id()"), "this database is a copy"));
    EXPECT_TRUE(refused(copy->firn({"doctor"}), "this database is a copy"));
    EXPECT_TRUE(refused(copy->firn({"sql", "install"}), "--new-worker"));
    copy->install({"--new-worker"});
    EXPECT_TRUE(workers.insert(copy->worker()).second);
    EXPECT_THAT(copy->firn({"doctor"}).out, HasSubstr("is worker " + copy->worker()));
  }
  EXPECT_THAT(shop.firn({"doctor"}).out, HasSubstr("is worker " + shop.worker()));
}

TEST(SqlCopy, ALogicalReplicaWithASlowClockReplacesTheOriginal) {
  SteppedClock clock;
  clock.set_offset(std::chrono::seconds(3));
  ServerSettings settings = on_clock(clock);
  settings.extra = {"--wal_level=logical"};
  const PostgresServer publisher(settings);
  const Shop shop(publisher);
  shop.install({narrow_layout});
  Shop replica;
  replica.environment = shop.environment;
  replica.sql(output_of({"pg_dump", shop.url()}));
  publisher.sql("\\c " + shop.name() + "\nCREATE PUBLICATION feed FOR ALL TABLES");
  const std::string as_administrator = "\\c " + replica.name() + "\n";
  shared_postgres().sql(
      fmt::format("{}CREATE SUBSCRIPTION feed CONNECTION 'host={} port={} dbname={} user=postgres' "
                  "PUBLICATION feed",
                  as_administrator, publisher.socket_path(), publisher.port(), shop.name()));
  shop.sql(insert_some);
  wait_for("the rows", [&] { return replica.sql("SELECT count(*) FROM ids") == "20"; });
  shared_postgres().sql(as_administrator + "DROP SUBSCRIPTION feed");

  EXPECT_TRUE(refused(psql(replica.url(), insert_some), "firn.replace_original()"));
  EXPECT_TRUE(refused(psql(replica.url() + "?user=backup", replace_original), "permission denied"));
  replica.sql(replace_original);
  EXPECT_EQ(replica.sql("SELECT firn.next_id() > max(id) FROM ids"), "t");
  EXPECT_THAT(replica.firn({"doctor", narrow_layout}).out, HasSubstr("is worker " + shop.worker()));
}

TEST(SqlCopy, FilesRefuseUnlessTheyArePromotedAndThenKeepTheirDistance) {
  PostgresServer primary;
  const Shop shop(primary);
  shop.install();
  shop.allow_backups();
  // How far the first id of each tick lies from a place that only the tick decides.
  const auto distance = [](const std::string& url) {
    return query(url,
                 "SELECT DISTINCT ((hashint8(id >> 22) & 2147483647) - (id & 4095)) % 3072 FROM ("
                 "SELECT firn.next_id() id FROM generate_series(1, 9) n WHERE pg_sleep(0.002 + 0 * "
                 "n) IS NOT NULL) ids");
  };
  {
    PostgresServer copy({}, primary);
    EXPECT_EQ(Process({"pg_dump", shop.url_at(copy) + "?user=backup"}).wait().err, "");
    copy.kill();
    std::filesystem::remove(copy.socket_path() + "/data/standby.signal");
    copy.start();
    EXPECT_TRUE(refused(psql(shop.url_at(copy), insert_some), "from a base backup"));
    query(shop.url_at(copy), std::string(replace_original) + insert_some);
  }

  const PostgresServer standby({}, primary);
  ASSERT_EQ(standby.sql("SELECT pg_promote()"), "t");
  std::set distances = {distance(shop.url()), distance(shop.url_at(standby))};
  primary.shut_down();
  primary.start();
  distances.insert(distance(shop.url()));
  EXPECT_GT(distances.size(), 1U);
  EXPECT_THAT(distances, testing::Each(testing::MatchesRegex("[0-9]+")));
}

}  // namespace
}  // namespace firn::test
