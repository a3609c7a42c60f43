#include "lib/platform/clock.hpp"

#include <ctime>

namespace firn {
namespace {

Duration read_clock(clockid_t clock) noexcept {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

WallTime wall_now() noexcept { return WallTime(read_clock(CLOCK_REALTIME)); }

BootTime boot_now() noexcept { return BootTime(read_clock(CLOCK_BOOTTIME)); }

Now read_clocks() noexcept {
  Now now;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const BootTime before = boot_now();
    now = {wall_now(), boot_now()};
    if (now.boot - before < std::chrono::milliseconds(1)) break;
  }
  return now;
}

}  // namespace firn
