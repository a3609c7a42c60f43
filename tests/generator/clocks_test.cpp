#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// How far ahead of the true time the next id is.
Duration lead_of(const Rig& rig, Node& node) {
  return parts_of(node.next()).time - to_timestamp(rig.true_time());
}

TEST(Clocks, AUsedUpTickSaysHowLongToWaitAndAStalledClockGivesNoMore) {
  Rig rig;
  Node& node = rig.start({{"spread", "false"}});
  rig.pass(250us);
  EXPECT_EQ(node.drain().size(), 4096U);
  EXPECT_EQ(node.issue(1).wait, 750us);
  rig.pass(1s);
  node.clock.error = -1s;
  EXPECT_EQ(node.issue(1).refusal, Refusal::tick_used_up);
}

TEST(Clocks, BurstLeadLetsIdsRunThatFarAheadAndNoFurther) {
  Rig rig;
  Node& node = rig.start({{"burst_lead", "5ms"}, {"rollback_tolerance", "0"}, {"spread", "false"}});
  EXPECT_EQ(node.drain().size(), 6 * 4096U);
  rig.pass(1ms);
  EXPECT_EQ(lead_of(rig, node), 5ms);
  rig.pass(1s);
  EXPECT_THAT(node.alarms(), ElementsAre());
}

TEST(Clocks, ASmallStepBackKeepsHalfTheRateAndConverges) {
  for (const Duration step : {Duration(1s), Duration(2s)}) {
    Rig rig;
    Node& node = rig.start({{"reserve", "3s"}, {"layout", "time=41,worker=4,sequence=2,epoch=0"}});
    std::uint64_t last = node.drain().back();
    node.clock.error = -step;
    std::size_t in_first_second = 0;
    for (Duration since = 0s; since < 4 * step; since += 500us) {
      rig.pass(500us);
      for (std::uint64_t id : node.drain()) {
        ASSERT_GT(id, std::exchange(last, id));
        if (since < 1s) ++in_first_second;
      }
    }
    EXPECT_GE(in_first_second, 4 * 1000U / 2);
    EXPECT_EQ(node.issuer.geometry().tick_of(last),
              node.issuer.geometry().tick_containing(node.clock.wall()));
    EXPECT_THAT(node.alarms(), ElementsAre());
    EXPECT_EQ(node.status().counters.clock_rollbacks, 1U);
  }
}

TEST(Clocks, ALargeStepBackIsRefusedUntilTheClockCatchesUpAndMovesNothingBack) {
  Rig rig;
  Node& node = rig.start();
  const std::uint64_t before = node.next();
  node.clock.error = -5s;
  rig.pass(1s);
  EXPECT_EQ(node.issue(1).refusal, Refusal::clock_behind);
  EXPECT_EQ(node.issue(1).wait, 2s);
  rig.pass(2500ms);
  EXPECT_EQ(node.next(), before + 1);
  EXPECT_THAT(node.alarms(), ElementsAre("+clock_moved_backwards", "-clock_moved_backwards"));
}

TEST(Clocks, AnIdleGeneratorSeesAStepBackAndItsCorrectionIsNoJump) {
  Rig rig;
  Node& node = rig.start();
  rig.pass(2min);
  node.clock.error = -1min;
  rig.pass(1s);
  EXPECT_EQ(node.refusal(), Refusal::clock_behind);
  node.clock.error = {};
  rig.pass(1s);
  EXPECT_EQ(lead_of(rig, node), 0s);
  EXPECT_THAT(node.alarms(), ElementsAre("+clock_moved_backwards", "-clock_moved_backwards"));
}

TEST(Clocks, AJumpForwardReachesNoIdAndNoCeiling) {
  Rig rig;
  Node& node = rig.start({{"reserve", "3s"}});
  node.clock.error = 24h * 365;
  node.settle();
  rig.pass(1ms);
  EXPECT_EQ(lead_of(rig, node), 0s);
  rig.pass(1min);
  EXPECT_EQ(lead_of(rig, node), 0s);
  EXPECT_LE(rig.worker(node.status().workers.at(0)).seen, to_timestamp(rig.true_time()));
  EXPECT_LE(node.status().window_left, 3001ms);
  node.clock.error = {};
  rig.pass(1s);
  EXPECT_EQ(lead_of(rig, node), 0s);
  EXPECT_THAT(node.alarms(), ElementsAre("+clock_jumped_forward", "-clock_jumped_forward"));
}

TEST(Clocks, AJumpIsTakenAfterTenMinutesWhereTheStoreHasNoClock) {
  Rig rig;
  Node& node = rig.start();
  node.clock.error = 1h;
  rig.pass(599s);
  EXPECT_EQ(lead_of(rig, node), 0s);
  rig.pass(2s);
  EXPECT_EQ(lead_of(rig, node), 1h);
  EXPECT_THAT(node.alarms(), ElementsAre("+clock_jumped_forward", "-clock_jumped_forward"));
}

TEST(Clocks, AJumpIsTakenOnlyIfTheStoresClockAgrees) {
  Rig rig;
  rig.has_clock = true;
  Node& wrong = rig.start();
  Node& corrected = rig.start({{"forward_tolerance", "3s"}}, -8s);
  wrong.clock.error = 1h;
  corrected.clock.error = {};
  rig.pass(1s);
  EXPECT_EQ(lead_of(rig, corrected), 0s);
  corrected.close();
  rig.pass(11min);
  EXPECT_EQ(lead_of(rig, wrong), 0s);
  EXPECT_THAT(wrong.alarms(), ElementsAre("+clock_jumped_forward", "+clock_skewed"));
}

TEST(Clocks, AStepForwardWithinTheToleranceAndASuspendJustGoOn) {
  Rig rig;
  Node& node = rig.start({{"reserve", "3s"}});
  node.clock.error = 9s;
  EXPECT_EQ(node.refusal(), Refusal::no_window);
  node.settle();
  EXPECT_EQ(lead_of(rig, node), 9s);
  rig.elapsed += 8h;
  node.settle();
  EXPECT_EQ(lead_of(rig, node), 9s);
  EXPECT_THAT(node.alarms(), ElementsAre());
}

TEST(Clocks, SkewAtOpenIsRefusedWithBothTimes) {
  Rig rig;
  rig.has_clock = true;
  EXPECT_TRUE(
      failed(rig.start({}, 11s).opened(), ErrorCode::clock_skewed,
             "says 2027-01-15T09:00:11.000Z and the store's says 2027-01-15T09:00:00.000Z"));
  EXPECT_TRUE(failed(rig.start({}, -11s).opened(), ErrorCode::clock_skewed));
  EXPECT_TRUE(succeeded(rig.start({}, 9s).opened()));
}

TEST(Clocks, ARestartBehindTheEmbeddedStoreNeedsAcceptClockOnce) {
  Rig rig;
  rig.embedded = true;
  Node& before = rig.start();
  before.next();
  before.paused = true;

  Node& refused = rig.start({}, -1h);
  EXPECT_TRUE(failed(
      refused.opened(), ErrorCode::clock_moved_backwards,
      "says 2027-01-15T08:00:00.000Z, but this host has already seen 2027-01-15T09:00:00.000Z"));
  EXPECT_TRUE(failed(refused.opened(), ErrorCode::clock_moved_backwards, "accept_clock"));
  EXPECT_THAT(rig.start({{"accept_clock", "true"}}, -1h).status().workers, testing::SizeIs(1));
  EXPECT_THAT(rig.start({}, -1h).status().workers, testing::SizeIs(1));
}

TEST(Clocks, ARestartBehindTheStateDirectoryIsRefused) {
  Rig rig;
  rig.last_seen = to_timestamp(rig.true_time());
  EXPECT_TRUE(failed(rig.start({}, -3s).opened(), ErrorCode::clock_moved_backwards));
  EXPECT_TRUE(succeeded(rig.start({}, -1s).opened()));
  EXPECT_TRUE(succeeded(rig.start({{"accept_clock", "true"}}, -3s).opened()));
}

TEST(Clocks, ACrashAndAStepBackWithinTheToleranceRepeatNothing) {
  Rig rig;
  rig.embedded = true;
  Node& crashed = rig.start({{"worker", "0"}});
  rig.pass(700ms);
  const std::uint64_t last = crashed.next();
  crashed.paused = true;
  Node& restarted = rig.start({{"worker", "0"}}, -1500ms);
  std::uint64_t first = 0;
  for (int i = 0; i < 10'000 && first == 0; ++i, rig.pass(1ms)) first = restarted.next();
  EXPECT_GT(first, last);
}

TEST(Clocks, OutsideTheLayoutsLifetimeNothingIsIssuedOrRegistered) {
  Rig rig;
  EXPECT_TRUE(failed(rig.start({{"layout", "time=41,sequence=12,epoch=2030-01-01"}}).opened(),
                     ErrorCode::clock_moved_backwards, "before the layout's epoch"));
  EXPECT_TRUE(failed(rig.start({{"layout", "time=20,sequence=12,epoch=2020-01-01"}}).opened(),
                     ErrorCode::time_exhausted));
  EXPECT_EQ(rig.writes, 0);
}

TEST(Clocks, TheLastIdFitsASignedColumn) {
  Rig rig;
  Node& node = rig.start({{"layout", "time=12,worker=50,sequence=2,epoch=2027-01-15T09:00:00Z"},
                          {"worker", "1125899906842623"},
                          {"burst_lead", "1s"}});
  rig.pass(2s);
  EXPECT_EQ(node.drain().back(), std::uint64_t{INT64_MAX});
  node.settle();
  EXPECT_EQ(node.status().time_left, 48ms);
  rig.pass(48ms);
  EXPECT_EQ(node.refusal(), Refusal::outside_layout);
}

}  // namespace
}  // namespace firn::test
