#include "lib/platform/system_clock.hpp"

#include <gtest/gtest.h>

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using Counter = SystemClock::Counter;

TEST(SystemClock, TheCountersRateIsNeverOverestimated) {
  for (const bool allow_cpu_counter : {false, true}) {
    const SystemClock clock(SystemClock::cheapest_counter(1ms, {}, allow_cpu_counter));
    EXPECT_TRUE(allow_cpu_counter || !clock.uses_cpu_counter());
    const std::uint64_t before = clock.counter();
    const BootTime start = boot_now();
    while (boot_now() - start < 2ms) {
    }
    EXPECT_GT(clock.counts_in(2ms), 0U);
    EXPECT_LE(clock.counts_in(2ms), clock.counter() - before);
  }
}

#ifdef __aarch64__
TEST(SystemClock, UsesTheCounterOfArm64) {
  EXPECT_EQ(SystemClock::cheapest_counter(1ms, {}, true), Counter::cpu);
}
#endif

TEST(SystemClock, TheCoarseClockServesOnlyALongTickOrAPrecisionThatCoversItsStep) {
  const SystemClock coarse(Counter::coarse_clock);
  const Duration step = coarse.resolution();
  EXPECT_EQ(coarse.counts_in(step - 1ns), 0U);
  EXPECT_EQ(coarse.counts_in(step), 1U);

  for (const bool allow_cpu_counter : {false, true}) {
    const auto is_coarse = [&](Duration tick, Duration precision) {
      return SystemClock::cheapest_counter(tick, precision, allow_cpu_counter) ==
             Counter::coarse_clock;
    };
    EXPECT_FALSE(is_coarse(1ms, 0ms));
    EXPECT_FALSE(is_coarse(2 * step - 1ns, step - 1ns));
    EXPECT_TRUE(is_coarse(1ms, step));
    EXPECT_TRUE(is_coarse(2 * step, 0ms));
  }
}

}  // namespace
}  // namespace firn::test
