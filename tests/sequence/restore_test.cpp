// Holders of a sequence through a restore of its store, in virtual time.
#include <array>
#include <tuple>

#include "lib/sequence/record/changes.hpp"
#include "sequence/numbers.hpp"
#include "sequence/virtual_world.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

testing::AssertionResult on_hold(const Order& order) {
  if (!order.error) return testing::AssertionFailure() << "it got " << order.blocks.at(0).first;
  return failed(Result<void>(*order.error), ErrorCode::store_unavailable, "on hold");
}

class SequenceRestore : public testing::Test {
 protected:
  explicit SequenceRestore(SequenceDefinition definition = {}) : world(std::move(definition)) {}

  void restore() { world.value = backup; }

  VirtualWorld world;
  std::optional<std::string> backup = world.value;
  VirtualProcess lower{world};
  VirtualProcess upper{world};
};

TEST_F(SequenceRestore, HoldersGoOnAndANewcomerStartsAboveThemAll) {
  EXPECT_EQ(lower.next(), 1U);
  EXPECT_EQ(upper.next(), 101U);
  restore();
  const Duration hold = world.recover();

  VirtualProcess newcomer(world);
  EXPECT_TRUE(on_hold(newcomer.get()));
  EXPECT_FALSE(newcomer.status().ready);
  run_for(world, hold - 2s, {&lower, &upper, &newcomer});
  EXPECT_EQ(lower.next(), 2U);
  EXPECT_EQ(upper.next(), 102U);
  EXPECT_TRUE(on_hold(newcomer.get()));
  run_for(world, 3s, {&lower, &upper, &newcomer});
  EXPECT_EQ(newcomer.next(), 201U);
}

TEST_F(SequenceRestore, TheLowerHolderLiftsFirstAndIsGrantedNothingEvenWithoutARecovery) {
  lower.next();
  upper.next();
  restore();
  EXPECT_TRUE(on_hold(lower.get(500)));
  EXPECT_EQ(world.record().ceiling.number, 101U);
  EXPECT_EQ(lower.status().alarms.at(0).alarm, Alarm::store_regressed);

  run_for(world, 30s, {&lower, &upper});
  EXPECT_GE(lower.get(500).blocks.at(0).first, 201U);
  EXPECT_EQ(upper.status().store_regressions, 1U);
  run_for(world, 5min, {&lower});
  EXPECT_THAT(lower.status().alarms, testing::IsEmpty());
}

TEST_F(SequenceRestore, AHolderLiftsPastADeadOneWhoseBlockItHasSeen) {
  lower.next();
  upper.next();
  run_for(world, world.options.check, {&lower});
  restore();
  run_for(world, world.recover() + 1s, {&lower});
  EXPECT_EQ(VirtualProcess(world).next(), 201U);
}

TEST_F(SequenceRestore, AHolderThatWasPausedThroughoutDropsItsNumbers) {
  lower.next();
  EXPECT_EQ(lower.next(), 2U);  // From the hot counter.
  restore();
  const Duration hold = world.recover();
  world.edit([&](SequenceRecord& record) { record.advance_to(3, world.now.wall); });
  upper.get();
  run_for(world, hold + 1s, {&upper});
  // The record then looks as if nothing had happened: higher, and with more writes.
  EXPECT_EQ(upper.get(1000).blocks.at(0).first, 3U);
  const std::uint64_t ceiling = world.record().ceiling.number;
  EXPECT_EQ(lower.next(), ceiling);
}

TEST_F(SequenceRestore, AHolderThatIsCutOffStopsBeforeTheHoldEnds) {
  lower.next();
  restore();
  const BootTime end = world.now.boot + world.recover();
  const BootTime outage_over = world.now.boot + world.options.outage;
  for (bool served = true; served; world.pass(10s)) {
    if (lower.request) lower.fail(false);
    served = !lower.ask(1, Order::Shape::all, false)->error;
    ASSERT_TRUE(served ? world.now.boot < end : world.now.boot > outage_over);
  }
  EXPECT_GT(lower.status().in_hand, 0U);
  EXPECT_FALSE(lower.status().ready);
}

TEST_F(SequenceRestore, ALongPauseCostsNoNumbersIfNobodyHasWritten) {
  lower.next();
  world.pass(24h);
  EXPECT_EQ(lower.next(), 2U);
}

TEST_F(SequenceRestore, TheHoldWaitsForNodesThatAreLetInLate) {
  lower.next();
  restore();
  world.pass(world.recover() + 1h);
  EXPECT_TRUE(on_hold(upper.get()));
  run_for(world, 30s, {&lower, &upper});
  EXPECT_GE(upper.next(), 101U);
}

TEST_F(SequenceRestore, AnOldRecoveryDoesNotHoldUpTheFirstUserOfAnotherSequence) {
  world.recover();
  const auto marked = world.value;
  lower.get();
  world.pass(24h);
  world.value = marked;
  EXPECT_EQ(upper.next(), 1U);
}

TEST_F(SequenceRestore, ASequenceMadeAfterTheBackupIsPutBackUnderTheHold) {
  world.edit(
      [](SequenceRecord& record) { alter_record(record, "a", {.pattern = "A{n}"}).value(); });
  lower.next();
  world.value.reset();
  const Duration hold = world.recover();
  run_for(world, hold - 2s, {&lower});
  VirtualProcess newcomer(world);
  EXPECT_TRUE(on_hold(newcomer.get()));
  run_for(world, 3s, {&newcomer});
  EXPECT_EQ(newcomer.next(), 101U);
  EXPECT_EQ(world.record().definition.pattern, "A{n}");
}

TEST_F(SequenceRestore, AChangeSinceTheBackupIsPutBackWithItsEarlierPatterns) {
  lower.next();
  world.edit([](SequenceRecord& record) {
    alter_record(record, "a", {.pattern = "A{n}"}).value();
    alter_record(record, "a", {.pattern = "B{n}", .max = 500}).value();
    drop_record(record, "a").value();
  });
  run_for(world, world.options.check, {&lower});
  const SequenceRecord before = world.record();
  restore();
  run_for(world, world.recover(), {&lower});
  EXPECT_EQ(world.record().definition, before.definition);
  EXPECT_THAT(world.record().earlier_patterns, testing::UnorderedElementsAre("{n}", "A{n}"));
  EXPECT_TRUE(world.record().dropped);
}

TEST_F(SequenceRestore, AWrongClockNeitherEndsNorLengthensAHold) {
  world.has_clock = true;
  lower.next();
  restore();
  const Duration hold = world.recover();
  lower.skew = upper.skew = 24h;
  EXPECT_TRUE(on_hold(upper.get()));
  run_for(world, hold + 1s, {&lower, &upper});
  EXPECT_GE(VirtualProcess(world).next(), 101U);
}

TEST_F(SequenceRestore, AFailedLiftGrantsNothingWhenItIsTriedAgain) {
  lower.next();
  restore();
  const auto order = lower.ask(500);
  while (lower.request.value().kind != Request::Kind::swap) lower.answer();
  lower.fail(true);
  run_for(world, 30s, {&lower});
  EXPECT_THAT(order->blocks, testing::IsEmpty());
  EXPECT_EQ(lower.next(), 101U);
}

class StrictSerialRestore : public SequenceRestore {
 protected:
  StrictSerialRestore()
      : SequenceRestore(
            {.strict = true, .pattern = "{yyyy}{MM}{dd}-{n}", .restart = Restart::day}) {}
};

TEST_F(StrictSerialRestore, GoesOnFromTheLastNumberOfTheLatestPeriod) {
  lower.next_text();
  backup = world.value;
  world.pass(24h);
  EXPECT_EQ(lower.next_text(), "20250311-1");
  EXPECT_EQ(upper.next_text(), "20250311-2");
  restore();
  const Duration hold = world.recover();
  EXPECT_TRUE(on_hold(lower.get()));
  run_for(world, hold + 1s, {&lower, &upper});
  EXPECT_EQ(lower.next_text(), "20250311-3");
}

// Holders are paused or cut off at random. The operator advances past what has been issued.
TEST(SequenceRestores, RepeatNothingAtRandom) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    VirtualWorld world({.block = 20, .strict = seed % 4 == 0});
    world.random.seed(seed);
    world.has_clock = seed % 2 == 0;
    world.options.outage = 10s;
    world.options.check = 1s;
    std::array processes = {std::make_unique<VirtualProcess>(world),
                            std::make_unique<VirtualProcess>(world),
                            std::make_unique<VirtualProcess>(world)};
    enum class State { running, paused, cut_off };
    std::array<State, 3> states{};
    Numbers issued;
    const auto run = [&](Duration time) {
      for (const BootTime end = world.now.boot + time; world.now.boot < end; world.pass(500ms)) {
        for (std::size_t i = 0; i < processes.size(); ++i) {
          VirtualProcess& process = *processes[i];
          if (states[i] == State::paused) continue;
          if (process.wake <= world.now.boot) process.step();
          const auto order = process.ask(1 + world.random() % 3);
          if (states[i] == State::running) process.settle();
          if (process.request) process.fail(false);
          process.machine.give_up(*order);
          for (const Block& block : order->blocks)
            append(issued, from_to(block.first, block.end - 1));
        }
      }
    };

    for (int restores = 0; restores < 3; ++restores) {
      const auto backup = std::pair{world.value, world.recovery};
      states = {};
      run(10s);
      std::tie(world.value, world.recovery) = backup;
      const Duration hold = world.recover();
      for (State& state : states) state = static_cast<State>(world.random() % 3);
      run(hold - 5s);
      if (states != decltype(states){}) {
        const std::uint64_t highest = *std::max_element(issued.begin(), issued.end());
        world.edit([&](SequenceRecord& record) { record.advance_to(highest + 1, world.now.wall); });
      }
      run(15s);
    }
    states = {};
    run(10s);
    EXPECT_GT(issued.size(), 200U) << seed;
    EXPECT_TRUE(all_differ(issued)) << seed;
  }
}

}  // namespace
}  // namespace firn::test
