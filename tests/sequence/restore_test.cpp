// Holders of a sequence while its store forgets writes, in virtual time.
#include "lib/sequence/record/changes.hpp"
#include "sequence/numbers.hpp"
#include "sequence/virtual_world.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

testing::AssertionResult refused(const Order& order, ErrorCode code, const char* words) {
  if (!order.error) return testing::AssertionFailure() << "it got " << order.blocks.at(0).first;
  return failed(Result<void>(*order.error), code, words);
}
testing::AssertionResult on_hold(const Order& order) {
  return refused(order, ErrorCode::store_unavailable, "on hold");
}
testing::AssertionResult asks_for_operator(const Order& order) {
  return refused(order, ErrorCode::store_regressed, "`firn sequence advance orders --to N`");
}

class SequenceLoss : public testing::Test {
 protected:
  explicit SequenceLoss(SequenceDefinition definition = {}) : world(std::move(definition)) {
    world.has_clock = true;
    world.server.lineage = "table";
    world.server.primary = "server";
    back_up();
  }

  void back_up() {
    world.answer({.kind = Request::Kind::pulse, .pulse = PulseAsk{.fresh = true}});
    backup = world.records;
  }
  void go_back() {
    world.records = backup;
    ++world.sessions;
  }
  void restore() {
    go_back();
    world.server.lineage += " again";
  }
  void restart_server() {
    world.server.in_place_since = to_timestamp(world.time.wall);
    ++world.sessions;
  }
  void attach_replica(StoreMark::Replication replication) {
    world.server.replication = replication;
    world.pass(1s);
    back_up();
  }
  void fail_over() {
    go_back();
    world.server.primary += " next";
  }
  void advance(std::uint64_t next) {
    world.edit([&](SequenceRecord& record) {
      record.advance_to(next, world.time.wall);
      record.confirmed = world.pulse().unconfirmed;
    });
  }

  VirtualWorld world;
  std::map<std::string, std::string> backup;
  VirtualProcess lower{world};
  VirtualProcess upper{world};
};

TEST_F(SequenceLoss, AfterARestoreItRefusesUntilAdvancedAndThenStartsAboveAllHolders) {
  EXPECT_EQ(lower.next(), 1U);
  EXPECT_EQ(upper.next(), 101U);
  restore();
  VirtualProcess newcomer(world);
  EXPECT_TRUE(asks_for_operator(newcomer.get()));
  EXPECT_FALSE(newcomer.status().ready);
  EXPECT_EQ(newcomer.status().alarms.at(0).alarm, Alarm::store_in_doubt);

  advance(3);
  world.pass(2s);
  EXPECT_TRUE(on_hold(newcomer.get()));
  run_for(world, 10s, {&lower, &upper, &newcomer});
  world.pass(3s);
  EXPECT_EQ(newcomer.next(), 201U);
  EXPECT_THAT(newcomer.status().alarms, testing::IsEmpty());
  EXPECT_EQ(upper.status().store_regressions, 1U);
}

TEST_F(SequenceLoss, ARestoreWithNoMarkIsHeldUntilAHolderHasShownIt) {
  lower.next();
  run_for(world, 20s, {&lower});
  go_back();
  restart_server();
  VirtualProcess newcomer(world);
  EXPECT_TRUE(on_hold(newcomer.get()));
  run_for(world, 1min, {&lower, &newcomer});
  EXPECT_TRUE(asks_for_operator(newcomer.get()));
  EXPECT_EQ(world.record().ceiling.number, 101U);
}

TEST_F(SequenceLoss, ARecordThatIsPutBackWithinASecondGrantsNothing) {
  EXPECT_EQ(lower.next(), 1U);
  EXPECT_EQ(upper.next(), 101U);
  EXPECT_EQ(VirtualProcess(world).next(), 201U);
  world.records.clear();
  EXPECT_TRUE(asks_for_operator(upper.get(1000)));
  EXPECT_TRUE(asks_for_operator(lower.get(1000)));
}

TEST_F(SequenceLoss, AHolderLiftsPastADeadOneWhoseBlockItHasSeen) {
  lower.next();
  upper.next();
  run_for(world, world.options.check, {&lower});
  restore();
  run_for(world, 20s, {&lower});
  advance(2);
  EXPECT_EQ(VirtualProcess(world).next(), 201U);
}

TEST_F(SequenceLoss, AHolderThatIsCutOffStopsAfterTheOutage) {
  lower.next();
  const BootTime outage_over = world.time.boot + world.options.outage;
  for (bool served = true; served; world.pass(5s)) {
    if (lower.request) lower.fail(false);
    served = !lower.ask(1, Order::Shape::all, false)->error;
    ASSERT_TRUE(served ? world.time.boot < outage_over + 16s : world.time.boot > outage_over);
  }
  EXPECT_GT(lower.status().in_hand, 0U);
  EXPECT_FALSE(lower.status().ready);
}

TEST_F(SequenceLoss, ASequenceAndAChangeSinceTheBackupArePutBack) {
  for (const bool wiped : {false, true}) {
    world.edit([&](SequenceRecord& record) {
      alter_record(record, "a", {.pattern = "A{n}"}).value();
      alter_record(record, "a", {.pattern = "B{n}", .max = 500}).value();
      drop_record(record);
    });
    lower.get();
    run_for(world, 2 * world.options.check, {&lower});
    const SequenceRecord before = world.record();
    restore();
    if (wiped) world.records.clear();
    run_for(world, 10s, {&lower});
    EXPECT_EQ(world.record().definition, before.definition);
    EXPECT_THAT(world.record().earlier_patterns, testing::UnorderedElementsAre("{n}", "A{n}"));
    EXPECT_TRUE(world.record().dropped);
  }
}

TEST_F(SequenceLoss, AWrongClockNeitherEndsNorLengthensAHold) {
  attach_replica(StoreMark::Replication::synchronous);
  fail_over();
  lower.skew = 24h;
  upper.skew = -24h;
  EXPECT_TRUE(on_hold(lower.get()));
  run_for(world, 16s, {&lower});
  EXPECT_EQ(upper.next(), 1U);
}

TEST_F(SequenceLoss, AFailOverSkipsPastAProcessThatLeftNoWitness) {
  attach_replica(StoreMark::Replication::asynchronous);
  EXPECT_EQ(VirtualProcess(world).get(900'000, Order::Shape::run).blocks.at(0).first, 1U);
  world.pass(1min);
  fail_over();
  EXPECT_TRUE(on_hold(lower.get()));
  run_for(world, 16s, {&lower});
  EXPECT_EQ(lower.next(), 1'000'001U);
}

TEST_F(SequenceLoss, BesideAnAsynchronousReplicaABurstWaitsForItsHorizon) {
  attach_replica(StoreMark::Replication::asynchronous);
  EXPECT_TRUE(refused(lower.get(5'000'000), ErrorCode::store_unavailable, "goes on in 3m"));
  EXPECT_EQ(upper.next(), 1U);
  run_for(world, 3min + 1s, {&lower});
  EXPECT_FALSE(lower.get(5'000'000).error);
  back_up();
  lower.get(1'000'000);
  const std::uint64_t reached = world.record().ceiling.number;
  fail_over();
  upper.get(1000);
  run_for(world, 16s, {&upper});
  EXPECT_GE(VirtualProcess(world).next(), reached);
}

TEST_F(SequenceLoss, ASteadyRateNeverMeetsTheHorizon) {
  attach_replica(StoreMark::Replication::asynchronous);
  for (int second = 0; second < 1800; ++second, world.pass(1s)) {
    ASSERT_FALSE(lower.get(2000).error) << second;
  }
}

TEST_F(SequenceLoss, AFailOverLongAfterTheLastBeatIsOfUnknownSize) {
  attach_replica(StoreMark::Replication::asynchronous);
  world.pass(longest_fail_over + 1s);
  fail_over();
  EXPECT_TRUE(asks_for_operator(lower.get()));
}

TEST_F(SequenceLoss, APauseOrATwinsWriteEndsTheUseOfABlock) {
  lower.next();
  EXPECT_EQ(lower.next(), 2U);
  world.pass(11s);
  EXPECT_EQ(lower.next(), 101U);

  SequenceRecord record = world.record();
  world.records[VirtualWorld::key] =
      record.revise(world.time.wall, std::ref(world.random), record.token.substr(0, 16));
  run_for(world, world.options.check, {&lower});
  EXPECT_EQ(lower.next(), 201U);
  EXPECT_FALSE(world.pulse().shows_loss());
}

class InvoiceLoss : public SequenceLoss {
 protected:
  InvoiceLoss()
      : SequenceLoss({.strict = true, .pattern = "{yyyy}{MM}{dd}-{n}", .restart = Restart::day}) {}
};

TEST_F(InvoiceLoss, IdlenessARestartAndASynchronousSwitchoverSkipNothing) {
  attach_replica(StoreMark::Replication::synchronous);
  EXPECT_EQ(lower.next_text(), "20250310-1");
  world.pass(1h);
  EXPECT_EQ(upper.next_text(), "20250310-2");

  world.pass(1min);
  restart_server();
  run_for(world, 16s, {&lower, &upper});
  EXPECT_EQ(lower.next_text(), "20250310-3");

  back_up();
  fail_over();
  EXPECT_TRUE(on_hold(lower.get()));
  run_for(world, 16s, {&lower, &upper});
  EXPECT_EQ(lower.next_text(), "20250310-4");
}

TEST_F(InvoiceLoss, GoesOnFromTheLastNumberOfTheLatestPeriod) {
  lower.next_text();
  back_up();
  world.pass(24h);
  EXPECT_EQ(lower.next_text(), "20250311-1");
  EXPECT_EQ(upper.next_text(), "20250311-2");
  restore();
  run_for(world, 21s, {&lower, &upper});
  advance(2);
  world.pass(2s);
  EXPECT_EQ(lower.next_text(), "20250311-3");
}

}  // namespace
}  // namespace firn::test
