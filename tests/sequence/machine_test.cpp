#include <set>

#include "sequence/numbers.hpp"
#include "sequence/virtual_world.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

/// Takes `per_tick` numbers every 100 ms. The store, if it is up, takes a tick for each answer.
/// Gives how many calls could not be served at once.
int run_steadily(VirtualWorld& world, VirtualProcess& process, int per_tick, Duration time,
                 bool store_up = true) {
  int unserved = 0;
  for (Duration passed{}; passed < time; passed += 100ms) {
    world.pass(100ms);
    if (process.request) store_up ? process.answer() : process.fail(false);
    unserved += process.ask(per_tick, Order::Shape::all, false)->error ? 1 : 0;
  }
  return unserved;
}

TEST(SequenceMachine, NothingIsServedBeforeTheWriteIsAcknowledged) {
  VirtualWorld world;
  VirtualProcess process(world);
  const auto order = process.ask(1);
  process.answer();
  ASSERT_EQ(process.request->kind, Request::Kind::swap);
  process.fail(true);
  EXPECT_EQ(world.record().ceiling.number, 101U);

  world.pass(1s);
  process.step();
  process.answer();  // Reading its own write back is not enough either.
  EXPECT_FALSE(order->done());
  EXPECT_EQ(process.counter.take(1).size(), 0U);
  process.answer();
  EXPECT_THAT(order->blocks, testing::ElementsAre(Block{1, 2}));
}

TEST(SequenceMachine, AWriteWithAnUnknownOutcomeIsSkippedOnceAnotherFollowsIt) {
  VirtualWorld world;
  VirtualProcess unlucky(world);
  VirtualProcess other(world);
  const auto order = unlucky.ask(1);
  unlucky.answer();
  unlucky.fail(true);
  EXPECT_EQ(other.next(), 101U);
  world.pass(1s);
  unlucky.step();
  unlucky.settle();
  EXPECT_EQ(order->blocks.at(0).first, 201U);
}

TEST(SequenceMachine, AtASteadyRateNobodyWaitsAndWritesAreRare) {
  VirtualWorld world;
  VirtualProcess process(world);
  process.get(50);
  EXPECT_EQ(run_steadily(world, process, 50, 1min), 0);
  const int early_writes = world.writes;
  EXPECT_EQ(run_steadily(world, process, 50, 20min), 0);
  EXPECT_LE(world.writes - early_writes, 10);
  EXPECT_EQ(process.status().waits, 1U);
}

TEST(SequenceMachine, WhatIsInHandLastsThroughTheOutageWheneverItStarts) {
  for (const Duration uptime : {15s, 100s, 170s, 260s}) {
    VirtualWorld world;
    VirtualProcess process(world);
    process.get(20);
    run_steadily(world, process, 20, uptime);
    EXPECT_EQ(run_steadily(world, process, 20, 280s, false), 0) << uptime.count();
    EXPECT_TRUE(process.status().ready);
    EXPECT_GT(run_steadily(world, process, 20, 5min, false), 0);
    run_steadily(world, process, 20, 2s);
    EXPECT_EQ(run_steadily(world, process, 20, 10s), 0);
    EXPECT_FALSE(process.status().problem);
  }
}

TEST(SequenceMachine, BlocksStopGrowingAtTheCap) {
  VirtualWorld world;
  world.options.max_block = 5000;
  VirtualProcess process(world);
  for (int i = 0; i < 200; ++i) {
    process.get(1000);
    ASSERT_LE(process.status().block, 5000U);
  }
  EXPECT_GT(process.status().block, 2000U);
}

TEST(SequenceMachine, ABurstWaitsForOneRefillAtATimeAndTheBlockGrows) {
  VirtualWorld world({.block = 10});
  VirtualProcess process(world);
  std::vector<std::shared_ptr<Order>> burst(500);
  for (auto& order : burst) order = process.ask(7);
  process.settle();
  for (std::size_t i = 0; i < burst.size(); ++i) {
    ASSERT_THAT(burst[i]->blocks, testing::ElementsAre(Block{1 + 7 * i, 8 + 7 * i}));
  }
  EXPECT_LE(world.writes, 2);
  EXPECT_GT(process.status().in_hand, 3500U);
}

TEST(SequenceMachine, AHugeOrderDoesNotHoldUpSmallOnes) {
  VirtualWorld world;
  VirtualProcess process(world);
  process.next();
  const auto huge = process.ask(1'000'000, Order::Shape::run);
  EXPECT_EQ(process.ask(50)->blocks.at(0).first, 2U);
  process.settle();
  EXPECT_THAT(huge->blocks, testing::ElementsAre(Block{52, 1'000'052}));
}

TEST(SequenceMachine, NearTheMaximumNoProcessHoardsWhatIsLeft) {
  VirtualWorld world({.max = 12});
  VirtualProcess a(world);
  VirtualProcess b(world);
  for (std::uint64_t n = 1; n <= 12; ++n) ASSERT_EQ((n % 2 == 0 ? a : b).next(), n);
  EXPECT_EQ(a.get().error->code(), ErrorCode::sequence_exhausted);
  EXPECT_EQ(b.get().error->code(), ErrorCode::sequence_exhausted);
  EXPECT_FALSE(a.status().ready);
  EXPECT_EQ(a.status().info.time_left, 0s);
}

TEST(SequenceMachine, LargeRangesAndCrashesWasteLittleOfA32BitSequence) {
  for (const int ranges : {1, 3}) {
    VirtualWorld world({.max = INT32_MAX});
    for (int crashes = 0; crashes < 10; ++crashes) {
      VirtualProcess process(world);
      for (int i = 0; i < ranges; ++i) process.get(1'000'000, Order::Shape::run);
    }
    EXPECT_LT(world.record().ceiling.number, ranges * 25'000'000U) << ranges;
  }
}

TEST(SequenceMachine, OneLargeRangeIsNotTakenForARateInAProcessThatHasRunForLong) {
  VirtualWorld world({.max = INT32_MAX});
  VirtualProcess process(world);
  process.next();
  run_for(world, 1h, {&process});
  process.get(1'000'000, Order::Shape::run);
  EXPECT_LT(process.status().in_hand, 1'000'000U);
}

TEST(SequenceMachine, ALoneStrictCallerSeldomReadsAndReadsAgainOnceAnotherWrites) {
  VirtualWorld world({.strict = true});
  VirtualProcess process(world);
  for (std::uint64_t n = 1; n <= 160; ++n) {
    ASSERT_EQ(process.next(), n);
    world.pass(std::chrono::milliseconds(1));
  }
  EXPECT_EQ(world.writes, 160);
  EXPECT_EQ(world.reads, 10);

  EXPECT_EQ(process.next(), 161U);
  EXPECT_EQ(VirtualProcess(world).next(), 162U);
  EXPECT_EQ(process.next(), 163U);
  process.ask(1);
  EXPECT_EQ(process.request.value().kind, Request::Kind::read);
}

TEST(SequenceMachine, OnAQuickStoreALoneStrictCallerPausesForOthersEveryTenMilliseconds) {
  VirtualWorld world({.strict = true});
  VirtualProcess process(world);
  for (std::uint64_t n = 1; n <= 500; ++n) {
    ASSERT_EQ(process.next(), n);
    world.pass(std::chrono::microseconds(100));
  }
  EXPECT_EQ(world.reads, 5);
}

TEST(SequenceMachine, ABrokenInvariantStopsItForGood) {
  VirtualWorld world;
  VirtualProcess process(world);
  process.next();
  process.next();
  // No real store's reply can do this, so the test breaks in where the machine reports.
  struct Intruder : SequenceMachine {
    static Reporter& reporter_of(SequenceMachine& machine) {
      Reporter& (SequenceMachine::*reporter)() = &Intruder::reporter;
      return (machine.*reporter)();
    }
  };
  Intruder::reporter_of(process.machine).require(false, world.time.wall, "a test");
  process.step();
  EXPECT_EQ(process.get().error.value().code(), ErrorCode::internal);
  EXPECT_FALSE(process.status().ready);
  process.close();
  EXPECT_EQ(world.writes, 1);
}

TEST(SequenceMachine, StrictCallersShareAWriteButNeverOneThatWasAlreadySent) {
  VirtualWorld world({.strict = true});
  VirtualProcess process(world);
  VirtualProcess other(world);
  const auto first = process.ask(1);
  const auto second = process.ask(1);
  process.answer();
  const Reply acknowledged = world.answer(*std::exchange(process.request, std::nullopt));
  EXPECT_EQ(other.next(), 3U);

  process.machine.give_up(*second);
  const auto late = process.ask(1);
  process.step(acknowledged);
  EXPECT_EQ(first->blocks.at(0).first, 1U);
  process.settle();
  EXPECT_EQ(late->blocks.at(0).first, 4U);
  EXPECT_EQ(world.writes, 3);
}

TEST(SequenceMachine, ClosingGivesBackOnlyWhatNobodyHasReservedAbove) {
  VirtualWorld world;
  VirtualProcess lower(world);
  VirtualProcess upper(world);
  EXPECT_EQ(lower.next(), 1U);
  EXPECT_EQ(upper.next(), 101U);
  upper.close();
  EXPECT_EQ(world.record().ceiling.number, 102U);
  EXPECT_EQ(upper.counter.take(1).size(), 0U);
  lower.close();
  EXPECT_EQ(world.record().ceiling.number, 102U);
}

TEST(SequenceMachine, AnotherProcessGivingNumbersBackIsNoRegression) {
  VirtualWorld world;
  VirtualProcess brief(world);
  brief.next();
  VirtualProcess watcher(world);
  brief.close();
  EXPECT_EQ(watcher.next(), 2U);
  EXPECT_EQ(watcher.status().store_regressions, 0U);
}

TEST(SequenceMachine, ReopeningDropsWhatIsInHandAndOnItsWay) {
  VirtualWorld world;
  VirtualProcess process(world);
  process.next();
  const auto order = process.ask(200);
  process.answer();
  const Reply acknowledged = world.answer(*std::exchange(process.request, std::nullopt));
  const std::uint64_t originals = world.record().ceiling.number;
  process.machine.reopen();
  process.step(acknowledged);
  process.settle();
  EXPECT_EQ(order->blocks.at(0).first, originals);
}

/// Processes with different clocks that call, crash, close and reopen, over a store whose requests
/// are lost, unanswered or applied late.
class SequenceChaos {
 public:
  explicit SequenceChaos(std::uint64_t seed)
      : world_(seed % 2 == 0 ? SequenceDefinition{.max = 3000, .block = 5, .strict = seed % 4 == 0}
                             : SequenceDefinition{.block = 5,
                                                  .strict = seed % 4 == 1,
                                                  .pattern = "{yyyy}{MM}{dd}-{n}",
                                                  .restart = Restart::day},
               "2025-03-10 23:59") {
    world_.random.seed(seed);
    world_.options.prefetch = seed % 3 != 0;
    for (auto& process : processes_) process = std::make_unique<VirtualProcess>(world_);
  }

  void act() {
    auto& process = processes_[roll(processes_.size())];
    const std::uint64_t dice = roll(100);
    world_.pass(100ms);
    if (dice < 30) {
      const auto shape = static_cast<Order::Shape>(roll(3));
      calls_.emplace_back(process->ask(1 + roll(6), shape, roll(4) > 0), highest_);
    } else if (dice < 90 && process->request) {
      if (dice == 30) late_ = process->request;
      dice < 38 ? process->fail(dice >= 34) : process->answer();
    } else if (dice == 90 && late_) {
      world_.answer(*std::exchange(late_, std::nullopt));
    } else if (dice == 91 || dice == 92) {
      if (dice == 92) process->close();
      process = std::make_unique<VirtualProcess>(world_);
    } else if (dice == 93) {
      process->machine.reopen();
    } else if (dice == 94) {
      process->skew = std::chrono::hours(static_cast<int>(roll(60)) - 30);
    }
    process->step();
    regressions += process->status().store_regressions;
    std::erase_if(calls_, [&](const auto& call) { return collect(*call.first, call.second); });
  }

  std::vector<SequenceCeiling> issued;
  int out_of_order = 0;
  std::uint64_t regressions = 0;

 private:
  std::uint64_t roll(std::uint64_t sides) { return world_.random() % sides; }

  bool collect(const Order& order, SequenceCeiling highest_at_start) {
    for (const Block& block : order.blocks) {
      for (std::uint64_t n = block.first; n < block.end; ++n) {
        issued.push_back({order.day, n});
        if (world_.definition.strict && issued.back() <= highest_at_start) ++out_of_order;
        highest_ = std::max(highest_, issued.back());
      }
    }
    return order.done();
  }

  VirtualWorld world_;
  std::array<std::unique_ptr<VirtualProcess>, 3> processes_;
  std::vector<std::pair<std::shared_ptr<Order>, SequenceCeiling>> calls_;
  std::optional<Request> late_;
  SequenceCeiling highest_;
};

TEST(SequenceMachine, NothingRepeatsUnderRandomFaults) {
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    SequenceChaos chaos(seed);
    for (int i = 0; i < 1500; ++i) chaos.act();
    const std::set distinct(chaos.issued.begin(), chaos.issued.end());
    EXPECT_GT(distinct.size(), 200U) << seed;
    EXPECT_EQ(distinct.size(), chaos.issued.size()) << seed;
    EXPECT_EQ(chaos.out_of_order, 0) << seed;
    EXPECT_EQ(chaos.regressions, 0U) << seed;
  }
}

}  // namespace
}  // namespace firn::test
