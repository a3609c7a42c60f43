#include "sequence/numbers.hpp"
#include "sequence/virtual_world.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

void take_each_second(VirtualWorld& world, VirtualProcess& process, int count, Duration time) {
  for (Duration passed{}; passed < time; passed += 1s) {
    world.pass(1s);
    process.get(count);
  }
}

double seconds_left(const VirtualProcess& process) {
  return static_cast<double>(process.status().info.time_left.value().count());
}

TEST(SequenceForecast, FollowsTheRateOfUseOnEveryProcess) {
  VirtualWorld world({.max = 2'000'000});
  VirtualProcess process(world);
  take_each_second(world, process, 100, 4000s);
  EXPECT_EQ(process.status().info.remaining, 1'600'000U);
  EXPECT_NEAR(seconds_left(process), 16'000, 200);
  EXPECT_NEAR(seconds_left(VirtualProcess(world)), 16'000, 1000);
}

TEST(SequenceForecast, AReservedBlockIsNotUse) {
  VirtualWorld world({.max = 99'999, .block = 5000});
  VirtualProcess process(world);
  process.next();
  EXPECT_EQ(process.status().info.remaining, 99'998U);
  EXPECT_GT(process.status().info.time_left.value(), std::chrono::days(365));
  EXPECT_GT(VirtualProcess(world).status().info.time_left.value(), std::chrono::days(365));
}

TEST(SequenceForecast, AnIdleProcessLearnsThatAnotherHasUsedItUp) {
  VirtualWorld world({.max = INT32_MAX, .strict = true});
  VirtualProcess idle(world);
  idle.next();
  world.edit([&](SequenceRecord& record) { record.advance_to(INT32_MAX, world.time.wall); });
  VirtualProcess(world).next();
  run_for(world, world.options.check, {&idle});
  EXPECT_EQ(idle.status().info.remaining, 0U);
  EXPECT_EQ(idle.status().info.time_left, 0s);
  EXPECT_FALSE(idle.status().ready);
}

TEST(SequenceForecast, ASequenceThatCannotReachItsStoreSaysSoBeforeItIsAsked) {
  VirtualWorld world({.strict = true});
  VirtualProcess process(world);
  process.next();
  world.pass(world.options.check);
  process.step();
  process.fail(false);
  EXPECT_FALSE(process.status().ready);
  run_for(world, 2 * world.options.check, {&process});
  EXPECT_TRUE(process.status().ready);
}

TEST(SequenceForecast, ACounterThatRestartsInTimeDoesNotRunOut) {
  for (const int per_second : {1, 10}) {
    VirtualWorld world({.max = 99'999, .pattern = "{yyyy}{MM}{dd}-{n}", .restart = Restart::day},
                       "2025-03-10 12:00");
    VirtualProcess process(world);
    take_each_second(world, process, per_second, 1000s);
    EXPECT_EQ(process.status().info.time_left.has_value(), per_second == 10);
  }
}

}  // namespace
}  // namespace firn::test
