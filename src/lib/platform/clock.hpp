#pragma once

#include <chrono>
#include <cstdint>

#include <firn/time.hpp>

namespace firn {

using Duration = std::chrono::nanoseconds;

/// What the clock on the wall says. It may step either way.
using WallTime = std::chrono::sys_time<Duration>;

/// CLOCK_BOOTTIME: never steps, and runs through a suspend.
struct BootClock {};
using BootTime = std::chrono::time_point<BootClock, Duration>;

/// Both clocks at one moment.
struct Now {
  WallTime wall;
  BootTime boot;
};

WallTime wall_now() noexcept;
BootTime boot_now() noexcept;
/// Reads again if the thread was paused between the two clocks.
Now read_clocks() noexcept;

inline std::chrono::milliseconds to_millis(Duration duration) {
  return std::chrono::floor<std::chrono::milliseconds>(duration);
}
inline Timestamp to_timestamp(WallTime time) {
  return std::chrono::floor<std::chrono::milliseconds>(time);
}

}  // namespace firn
