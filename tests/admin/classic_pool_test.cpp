#include "admin/on_zookeeper.hpp"
#include "support/calm_store.hpp"

namespace firn::test {
namespace {

using ClassicPool = OnZooKeeper;

TEST_F(ClassicPool, AssignedNumbersAreHeldWithPersistentNodes) {
  start_classic_generator("/snowflake/0/0");
  ASSERT_TRUE(succeeded(space().assign(WorkerSet({{16, 17}}))));
  const Nodes held = {{"0", "classic-host"}, {"16", "firn: assigned"}, {"17", "firn: assigned"}};
  EXPECT_EQ(children("/snowflake/0"), held);
  EXPECT_EQ(number_of(host("a")), 16U);
  EXPECT_EQ(number_of(automatic()), 17U);
  ASSERT_TRUE(succeeded(space().retire(16)));
  EXPECT_EQ(children("/snowflake/0"), held);
}

TEST_F(ClassicPool, ANumberThatAClassicGeneratorHoldsIsRefused) {
  start_classic_generator("/snowflake/0/20");
  EXPECT_TRUE(
      failed(space().assign(WorkerSet({{16, 31}})), ErrorCode::worker_taken, "classic-host"));
  EXPECT_EQ(children("/snowflake/0"), (Nodes{{"20", "classic-host"}}));
  EXPECT_TRUE(space().workers().value().assigned.empty());
}

TEST_F(ClassicPool, TheNumbersOfLeafAndOfTwittersSnowflakeArePassedOver) {
  const char* const leaf = "/snowflake/orders/forever/10.0.0.1:8080-";
  ASSERT_TRUE(succeeded(other->nodes()->create_sequential(leaf, "{}", soon())));
  start_classic_generator("/snowflake-servers/1");
  Options options = among(0, 2, automatic());
  make_calm(options);
  EXPECT_EQ(number_of(options), 2U);
  options.layout = Layout::parse("leaf").value();
  EXPECT_EQ(number_of(options), 2U);
  EXPECT_EQ(number_of(among(0, 2, host("a"))), 2U);
  EXPECT_TRUE(failed(space().assign(WorkerSet({{0, 0}})), ErrorCode::worker_taken,
                     "Leaf at /snowflake/orders/forever/10.0.0.1:8080-0000000000"));
}

TEST_F(ClassicPool, AGeneratorGivesWayToALeafThatStartsLater) {
  Options options = among(0, 1, automatic());
  options.layout = Layout::parse("leaf").value();
  make_calm(options);
  const Generator generator = Generator::open(options).value();
  ASSERT_EQ(generator.status().workers.at(0), 0U);
  ASSERT_TRUE(
      succeeded(other->nodes()->create_sequential("/snowflake/orders/forever/h:1-", "{}", soon())));
  EXPECT_TRUE(
      eventually([&] { return generator.status().workers == std::vector<std::uint64_t>{1}; }));
}

TEST_F(ClassicPool, LiftingTheLimitKeepsOnlyTheNodesOfNumbersInUse) {
  ASSERT_TRUE(succeeded(space().assign(WorkerSet({{16, 31}}))));
  Options steady = automatic();
  steady.reserve = std::chrono::minutes(1);
  auto running = Generator::open(steady).value();
  const std::string in_use = std::to_string(running.status().workers.at(0));
  ASSERT_TRUE(succeeded(space().assign({})));
  EXPECT_EQ(children("/snowflake/0"), (Nodes{{in_use, "firn: assigned"}}));
  ASSERT_TRUE(succeeded(running.close()));
  ASSERT_TRUE(succeeded(space().assign({})));
  EXPECT_EQ(children("/snowflake/0"), Nodes());
}

}  // namespace
}  // namespace firn::test
