// The SQL stores on a primary and a replica that change roles.
#include "stores/fixture.hpp"
#include "stores/mysql/mysql_connection.hpp"

namespace firn::test {
namespace {

class Replication : public StoreTest {
 protected:
  ReplicatedSql& pair = GetParam() == "mysql"
                            ? static_cast<ReplicatedSql&>(shared<ReplicatedMariaDb>())
                            : shared<ReplicatedPostgres>();
  std::string key = fresh_name() + "/key";
};

TEST_P(Replication, NoWriteIsLostInSwitchoversAndFailOvers) {
  const auto store = open_store(pair.url());
  ASSERT_EQ(swap_outcome(*store, key, {}, "0"), "won");
  for (int i = 0; i < 4; ++i) {
    i % 3 == 0 ? pair.switch_over() : pair.fail_over();
    ASSERT_EQ(value_of(*store, key), std::to_string(i));
    ASSERT_TRUE(eventually([&] {
      return swap_outcome(*store, key, std::to_string(i), std::to_string(i + 1)) == "won";
    }));
  }
  EXPECT_EQ(
      sql_on_records(pair.primary(),
                     "SELECT record_value FROM firn_records WHERE record_key = '" + key + "'"),
      "4");
}

TEST_P(Replication, ANodeThatStartsAfterASwitchoverGetsAnotherNumber) {
  if (GetParam() == "mysql") pair.primary().sql("GRANT ALL ON *.* TO firn");
  const Options options = options_for(pair.url());
  const Generator first = Generator::open(options).value();
  pair.switch_over();
  const Generator second = Generator::open(options).value();
  EXPECT_NE(number_of(first), number_of(second));
}

TEST_P(Replication, TheMarkShowsTheSynchronousReplicaAndThatItHasTakenOver) {
  const auto store = open_store(pair.url());
  ASSERT_EQ(swap_outcome(*store, key, {}, "0"), "won");
  const StoreMark before = store->mark(patiently()).value();
  EXPECT_EQ(before.replication, StoreMark::Replication::synchronous);
  pair.fail_over();
  ASSERT_EQ(value_of(*store, key), "0");
  const StoreMark after = store->mark(patiently()).value();
  EXPECT_NE(after.primary, before.primary);
  EXPECT_EQ(after.lineage, before.lineage);
}

TEST(AsynchronousReplica, MakesTheDoctorWarn) {
  const PostgresServer primary;
  const auto doctor = [&] { return run_firn({"doctor", "--store", primary.url()}).out; };
  EXPECT_THAT(doctor(), testing::HasSubstr("ok    memory"));
  const PostgresServer standby({}, primary);
  EXPECT_TRUE(eventually([&] { return doctor().find("warn  memory") != std::string::npos; }));
}

INSTANTIATE_TEST_SUITE_P(Stores, Replication, testing::Values("mysql", "postgresql"), store_name);

class MysqlReplication : public testing::Test {
 protected:
  MysqlReplication() { pair.primary().sql("GRANT ALL ON *.* TO firn"); }

  std::string value_on(const SqlServer& server) const {
    return server.sql("SELECT record_value FROM firn_records WHERE record_key = '" + key + "'");
  }

  void expect_to_follow_a_switchover(const std::string& format) {
    for (const SqlServer* server : {&pair.primary(), &pair.replica()}) {
      server->sql("SET GLOBAL binlog_format = " + format);
    }
    const auto writer = open_store(pair.url());
    const auto reader = open_store(pair.url());
    ASSERT_EQ(swap_outcome(*writer, key, {}, "0"), "won");
    ASSERT_EQ(swap_outcome(*writer, key, "0", "1"), "won");
    ASSERT_EQ(value_of(*reader, key), "1");

    pair.switch_over();
    EXPECT_EQ(value_on(pair.primary()), "1");
    pair.replica().sql("STOP SLAVE SQL_THREAD");
    ASSERT_TRUE(eventually([&] { return swap_outcome(*writer, key, "1", "2") == "won"; }));
    EXPECT_EQ(value_on(pair.primary()), "2");
    EXPECT_EQ(value_on(pair.replica()), "1");
    EXPECT_EQ(value_of(*reader, key), "2");
    pair.replica().sql("START SLAVE");
  }

  ReplicatedSql& pair = shared<ReplicatedMariaDb>();
  std::string key = fresh_name() + "/key";
};

TEST_F(MysqlReplication, AnAdministratorDoesNotWriteThroughReadOnly) {
  for (const char* format : {"STATEMENT", "MIXED", "ROW"}) {
    SCOPED_TRACE(format);
    key = fresh_name() + "/key";
    expect_to_follow_a_switchover(format);
  }
}

TEST_F(MysqlReplication, AWriteThatNoReplicaConfirmedIsNotAcknowledged) {
  const auto store = open_store(pair.url());
  ASSERT_EQ(swap_outcome(*store, key, {}, "1"), "won");
  pair.replica().sql("STOP SLAVE");
  pair.primary().sql("SET GLOBAL rpl_semi_sync_master_timeout = 1");
  EXPECT_TRUE(failed_for_now(store->swap(key, "1", "2", patiently()), "asynchronous"));
  EXPECT_TRUE(failed_for_now(store->read(key, patiently()), "require_semi_sync=false"));
  EXPECT_EQ(swap_outcome(*open_store(pair.url() + "?require_semi_sync=false"), key + "2", {}, "1"),
            "won");

  pair.primary().sql("SET GLOBAL rpl_semi_sync_master_timeout = 1000000000");
  pair.replica().sql("START SLAVE");
  EXPECT_TRUE(eventually([&] { return swap_outcome(*store, key + "2", "1", "2") == "won"; }));
}

TEST_F(MysqlReplication, ATransactionNoticesAtOnceThatItShouldHaveWaitedForAReplica) {
  const auto store = open_store(pair.url());
  ASSERT_EQ(swap_outcome(*store, key, {}, "1"), "won");
  pair.replica().sql("STOP SLAVE");
  const auto connection = MysqlConnection::open({pair.primary().url()}).value();
  const auto write_and_then = [&](const std::string& change) {
    const auto body = [&]() -> Result<void> {
      const auto updated = connection->execute(
          "UPDATE firn_records SET record_value = CONCAT(record_value, '1') WHERE record_key = ?",
          {key}, patiently());
      pair.primary().sql(change);
      return updated ? Result<void>() : updated.error();
    };
    return connection->transaction("firn_records", body, patiently());
  };
  EXPECT_TRUE(succeeded(write_and_then("SET GLOBAL rpl_semi_sync_master_enabled = 0")));
  EXPECT_TRUE(failed_for_now(
      write_and_then(
          "SET GLOBAL rpl_semi_sync_master_timeout = 1, rpl_semi_sync_master_enabled = 1"),
      "asynchronous"));

  pair.primary().sql("SET GLOBAL rpl_semi_sync_master_timeout = 1000000000");
  pair.replica().sql("START SLAVE");
  // A new connection is refused until the replica has caught up, which the next test needs.
  EXPECT_TRUE(eventually([&] { return value_of(*open_store(pair.url()), key) == "111"; }));
}

}  // namespace
}  // namespace firn::test
