// A virtual machine that is paused finds its wall clock far ahead of its boot clock.
#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

Duration lag_after_a_step_of_an_hour(std::optional<Duration> hardware_clock_error) {
  Rig rig;
  rig.embedded = true;
  Node& node = rig.start();
  rig.hardware_clock_error = hardware_clock_error;
  node.clock.error = 1h;
  rig.pass(1s);
  const Geometry& geometry = node.issuer.geometry();
  return node.clock.wall() - geometry.time_of(geometry.tick_of(node.next()));
}

TEST(PausedMachine, TakesTheNewTimeAtOnceIfTheHardwareClockAgrees) {
  EXPECT_EQ(lag_after_a_step_of_an_hour(1h - 900ms), 0s);
}

TEST(PausedMachine, AStepThatNothingConfirmsIsStillSuspect) {
  EXPECT_EQ(lag_after_a_step_of_an_hour(0s), 1h);
  EXPECT_EQ(lag_after_a_step_of_an_hour(2h), 1h);
  EXPECT_EQ(lag_after_a_step_of_an_hour(std::nullopt), 1h);
}

}  // namespace
}  // namespace firn::test
