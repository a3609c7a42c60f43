#include <future>

#include "stores/fixture.hpp"

namespace firn::test {
namespace {

class Postgresql : public testing::Test {
 protected:
  void TearDown() override { configure("RESET ALL", "fsync", "on"); }

  void configure(const std::string& change, const std::string& setting,
                 const std::string& value) const {
    server.sql("ALTER SYSTEM " + change + "; SELECT pg_reload_conf()");
    ASSERT_TRUE(eventually([&] { return server.sql("SHOW " + setting) == value; }));
  }
  void set(const std::string& setting, const std::string& value) const {
    configure("SET " + setting + " = '" + value + "'", setting, value);
  }

  PostgresServer& server = shared<PostgresServer>();
  std::unique_ptr<Store> store = open_store(server.url());
  std::string key = fresh_name() + "/key";
};

TEST_F(Postgresql, AWriteSurvivesACrashEvenWhereSynchronousCommitIsOff) {
  ASSERT_EQ(swap_outcome(*open_store(server.url()), key, {}, "old"), "won");
  set("wal_writer_delay", "10s");
  set("synchronous_commit", "off");
  ASSERT_EQ(swap_outcome(*store, key, "old", "newer"), "won");
  ASSERT_EQ(swap_outcome(*store, key, "newer", "newest"), "won");
  server.restart();
  EXPECT_EQ(value_of(*store, key), "newest");
}

TEST_F(Postgresql, AServerWithoutFsyncIsRefused) {
  set("fsync", "off");
  EXPECT_TRUE(failed_for_good(store->swap(key, {}, "1", patiently()), "fsync = off"));
}

TEST_F(Postgresql, BehindPgBouncerEachWriteNeedsADurablePrimary) {
  const PgBouncer bouncer(server);
  const auto pooled = open_store(bouncer.url());
  ASSERT_EQ(swap_outcome(*pooled, key, {}, "1"), "won");
  set("fsync", "off");
  EXPECT_TRUE(failed_for_good(pooled->swap(key, "1", "2", patiently()), "fsync = off"));
  set("fsync", "on");
  ASSERT_EQ(swap_outcome(*pooled, key, "1", "3"), "won");
}

TEST_F(Postgresql, ADatabaseThatIsReadOnlyForNewSessionsIsLeft) {
  ASSERT_EQ(swap_outcome(*store, key, {}, "1"), "won");
  server.sql("ALTER DATABASE firn SET default_transaction_read_only = on");
  EXPECT_TRUE(eventually(
      [&] { return failed_for_now(store->read(key, patiently()), "read-only") ? true : false; }));
  server.sql("SET default_transaction_read_only = off; ALTER DATABASE firn RESET ALL");
}

// Only Neon's settings are played here; nothing answers as its quorum.
TEST_F(Postgresql, NeonMayRunWithoutFsync) {
  const auto neon = open_store(server.url() + "?options=-c%20neon.timeline_id%3Dabc");
  set("fsync", "off");
  EXPECT_TRUE(failed_for_good(neon->read(key, patiently()), "fsync = off"));
  set("synchronous_standby_names", "walproposer");
  EXPECT_EQ(value_of(*neon, key), "(none)");
  EXPECT_TRUE(failed_for_good(store->read(key, patiently()), "fsync = off"));
}

TEST_F(Postgresql, AWriteThatItsStandbyNeverConfirmedIsUnknownEvenWhereWarningsAreHidden) {
  set("client_min_messages", "error");
  ASSERT_EQ(swap_outcome(*store, key, {}, "0"), "won");
  set("synchronous_standby_names", "absent");
  // The setting takes hold a little after it shows.
  int value = 0;
  Result<Swap> outcome = Swap::won;
  ASSERT_TRUE(eventually([&] {
    auto swap = std::async(std::launch::async, [&] {
      return store->swap(key, std::to_string(value), std::to_string(value + 1), patiently());
    });
    while (swap.wait_for(10ms) != std::future_status::ready) {
      server.sql(
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    }
    outcome = swap.get();
    ++value;
    return !outcome;
  }));
  EXPECT_TRUE(failed_for_now(outcome, "synchronous standby"));
}

TEST_F(Postgresql, ThroughPgBouncerAWrongPasswordNeedsAPerson) {
  const PgBouncer bouncer(server);
  EXPECT_EQ(swap_outcome(*open_store(bouncer.url()), key, {}, "1"), "won");
  EXPECT_TRUE(
      failed_for_good(open_store(as_user(bouncer.url(), "firn:wrong"))->read(key, patiently())));
}

}  // namespace
}  // namespace firn::test
