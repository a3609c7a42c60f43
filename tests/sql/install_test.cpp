#include <firn/layout.hpp>

#include "sql/shop.hpp"

namespace firn::test {
namespace {

using testing::HasSubstr;

constexpr const char* worker_of_next_id = "SELECT firn.id_worker(firn.next_id())";

testing::AssertionResult refused(const Outcome& outcome, std::string_view words) {
  if (outcome.status != 0 && (outcome.err + outcome.out).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << outcome.status << ": " << outcome.out << outcome.err;
}

TEST(SqlInstall, ClaimsANumberThatNoGeneratorGets) {
  const Shop shop;
  const Outcome before = shop.firn({"next", "--worker=1023"});
  EXPECT_EQ(shop.firn({"sql", "install"}).out, "installed firn.next_id() as worker 1023\n");
  EXPECT_GT(std::stoll(shop.sql("SELECT firn.next_id()")), std::stoll(before.out));
  EXPECT_NE(shop.firn({"next", "--worker=1023"}).status, 0);
  EXPECT_THAT(shop.firn({"workers"}).out, HasSubstr("permanent"));
  EXPECT_THAT(shop.firn({"doctor"}).out, HasSubstr("firn.next_id() is worker 1023"));

  Shop other;
  other.environment = shop.environment;
  EXPECT_TRUE(refused(other.firn({"sql", "install", "--worker=1023"}), "no_free_worker"));
  shop.firn({"workers", "assign", "16-31"});
  other.install();
  EXPECT_EQ(other.sql(worker_of_next_id), "31");
}

TEST(SqlInstall, StartsAboveAFence) {
  const Shop shop;
  const Timestamp soon =
      std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()) +
      std::chrono::hours(1);
  const Id highest = Layout().compose(soon, 1023, 4095).value();
  ASSERT_EQ(shop.firn({"workers", "fence", "--above", highest.to_string()}).status, 0);
  shop.install();
  EXPECT_GT(std::stoll(shop.sql("SELECT firn.next_id()")), highest.value());
}

TEST(SqlInstall, AgainChangesNothingOrUpgrades) {
  const Shop shop;
  shop.install();
  const std::string state =
      "SELECT xmin FROM pg_proc WHERE oid = 'firn.next_id'::regproc;"
      "SELECT last_value FROM pg_sequences WHERE schemaname = 'firn' ORDER BY sequencename";
  const std::string first = shop.sql("SELECT firn.next_id()");
  const std::string before = shop.sql(state) + shop.firn({"workers", "--json"}).out;
  EXPECT_THAT(shop.firn({"sql", "install"}).out, HasSubstr("there already, as worker 1023"));
  EXPECT_EQ(shop.sql(state) + shop.firn({"workers", "--json"}).out, before);

  const auto set_version = [&](const std::string& version) {
    shop.sql("SELECT format('CREATE OR REPLACE VIEW firn.installation AS SELECT " + version +
             " AS version, text %L AS namespace, text %L AS layout, bigint %L AS worker, text %L "
             "AS token', namespace, layout, worker, token) FROM firn.installation \\gexec\n");
  };
  set_version("0");
  shop.sql("CREATE OR REPLACE FUNCTION firn.next_id() RETURNS bigint RETURN 0");
  EXPECT_EQ(shop.firn({"sql", "install"}).out, "upgraded firn.next_id() as worker 1023\n");
  EXPECT_GT(std::stoll(shop.sql("SELECT firn.next_id()")), std::stoll(first));
  EXPECT_EQ(shop.sql("SELECT last_value FROM pg_sequences WHERE sequencename LIKE 'counter%'"),
            "4");
  set_version("1000");
  EXPECT_TRUE(refused(shop.firn({"sql", "install"}), "later release"));
}

TEST(SqlInstall, RefusesAnotherLayoutNamespaceOrStore) {
  Shop shop;
  shop.install();
  EXPECT_TRUE(refused(shop.firn({"sql", "install", "--layout=discord", "--new-worker"}),
                      "layout_mismatch"));
  EXPECT_TRUE(refused(shop.firn({"sql", "install", "--namespace=other"}), "of the namespace"));
  EXPECT_TRUE(refused(run_firn({"sql", "install"}), "--database"));
  EXPECT_TRUE(refused(run_firn({"sql", "install", "--database=sqlite:x"}), "not a postgresql://"));

  const TempDir forgetful;
  shop.environment["FIRN_STATE_DIR"] = forgetful.path();
  EXPECT_TRUE(refused(shop.firn({"sql", "install"}), "does not know that claim"));
  EXPECT_TRUE(refused(shop.firn({"doctor"}), "does not know that claim"));
  shop.install({"--new-worker"});
  EXPECT_EQ(shop.sql(worker_of_next_id), "1022");
}

TEST(SqlInstall, OtherRolesGetIdsAndCannotMoveTheState) {
  const Shop shop;
  const std::string guest = shared_postgres().url();
  const std::string url = guest.substr(0, guest.rfind('/') + 1) + shop.name();
  EXPECT_TRUE(
      refused(run_firn({"sql", "install", "--database", url}, shop.environment), "may not make"));
  shop.sql("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC");
  shop.install();
  EXPECT_EQ(query(url,
                  "SET search_path = ''; SELECT count(DISTINCT firn.next_id()), "
                  "max(firn.id_worker(firn.next_id())) FROM generate_series(1, 999)"),
            "999|1023");
  const std::string tick = shop.sql("SELECT oid FROM pg_class WHERE relname LIKE 'tick\\_%'");
  EXPECT_TRUE(refused(psql(url, "SELECT nextval(" + tick + ")"), "permission denied"));
}

TEST(SqlInstall, PrintsAScriptThatMayBeRunTwiceAndReplacesNoOther) {
  const Shop shop;
  const std::string script = shop.firn({"sql", "print"}).out;
  const std::string rival = shop.firn({"sql", "print"}).out;
  EXPECT_EQ(shop.sql("SELECT to_regnamespace('firn')"), "");
  shop.sql("BEGIN;\n" + script + script + "COMMIT");
  EXPECT_TRUE(refused(psql(shop.url(), rival), "another installation"));
  EXPECT_EQ(shop.sql(worker_of_next_id), "1023");
  EXPECT_EQ(shop.firn({"sql", "print"}).out, script);
}

TEST(SqlInstall, DoctorNoticesACopyUntilItHasANumberOfItsOwn) {
  const Shop shop;
  shop.install();
  shop.sql("INSERT INTO ids (n) VALUES (1)");
  Shop by_template(shared_postgres(), "TEMPLATE " + shop.name());
  Shop by_dump;
  by_dump.sql(output_of({"pg_dump", shop.url()}));

  int worker = 1023;
  for (Shop* copy : {&by_template, &by_dump}) {
    copy->environment = shop.environment;
    EXPECT_TRUE(refused(copy->firn({"doctor"}), "this one is a copy"));
    EXPECT_TRUE(refused(copy->firn({"sql", "install"}), "--new-worker"));
    copy->install({"--new-worker"});
    EXPECT_EQ(copy->sql("INSERT INTO ids (n) VALUES (2) RETURNING firn.id_worker(id)"),
              std::to_string(--worker));
    EXPECT_THAT(copy->firn({"doctor"}).out, HasSubstr("is worker " + std::to_string(worker)));
  }
  EXPECT_THAT(shop.firn({"doctor"}).out, HasSubstr("firn.next_id() is worker 1023"));
}

TEST(SqlInstall, DoctorLooksInTheStoresDatabaseUnasked) {
  Shop shop;
  shop.environment["FIRN_STORE"] = shop.url();
  shop.firn({"init"});
  EXPECT_THAT(run_firn({"doctor"}, shop.environment).out, testing::Not(HasSubstr("next_id")));
  shop.install();
  const Shop copy(shared_postgres(), "TEMPLATE " + shop.name());
  EXPECT_TRUE(refused(run_firn({"doctor", "--store", copy.url()}), "this one is a copy"));
}

TEST(SqlInstall, UninstallRemovesAllOrNothingAndKeepsTheClaim) {
  const Shop shop;
  shop.install();
  shop.install({"--new-worker"});
  EXPECT_TRUE(refused(shop.firn({"sql", "uninstall"}), "column id of table ids"));
  EXPECT_EQ(shop.sql(worker_of_next_id), "1022");

  shop.sql("ALTER TABLE ids ALTER id DROP DEFAULT");
  EXPECT_THAT(shop.firn({"sql", "uninstall"}).out, HasSubstr("`firn workers retire 1022`"));
  EXPECT_EQ(shop.sql("SELECT to_regnamespace('firn')"), "");
  EXPECT_THAT(shop.firn({"sql", "uninstall"}).out, HasSubstr("not installed"));
  shop.install();
  EXPECT_EQ(shop.sql(worker_of_next_id), "1021");
  EXPECT_EQ(shop.firn({"workers", "retire", "1022"}).status, 0);
}

TEST(SqlFunctions, AgreeWithTheLibraryInEveryShapeOfLayout) {
  for (const char* name : {"twitter", "sonyflake", "js53", "discord"}) {
    SCOPED_TRACE(name);
    const Layout layout = Layout::parse(name).value();
    Shop shop;
    shop.environment["FIRN_LAYOUT"] = name;
    shop.install({"--worker=5"});
    const auto made = layout.decode(Id::parse(shop.sql("SELECT firn.next_id()")).value()).value();
    EXPECT_EQ(made.worker, 5U);
    EXPECT_LT(abs(made.time - std::chrono::system_clock::now()), std::chrono::minutes(5));

    const Timestamp time = parse_time("2026-02-03 04:05:06.789").value();
    const Id id =
        layout.compose(time, layout.worker_count() - 2, layout.ids_per_tick() - 1).value();
    const auto decoded = layout.decode(id).value();
    EXPECT_EQ(
        shop.sql("SET timezone = 'Asia/Tokyo'; SELECT firn.id_time(" + id.to_string() + ") = '" +
                 format_time(decoded.time) + "', firn.id_worker(" + id.to_string() +
                 "), firn.lowest_id('2026-02-03 04:05:06.7899Z'), firn.lowest_id('-infinity'), "
                 "firn.lowest_id('infinity')"),
        "t|" + std::to_string(decoded.worker) + "|" +
            layout.bounds(time, time).value().lowest.to_string() + "|0|9223372036854775807");
  }
}

}  // namespace
}  // namespace firn::test
