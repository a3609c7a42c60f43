#pragma once

#include <atomic>
#include <cstdint>

#include "lib/platform/clock.hpp"

namespace firn {

/// The hot path's clocks. Its counter is the CPU's where the CPU and the kernel both vouch that it
/// is steady and the same on every core, and the boot clock elsewhere.
class SystemClock {
 public:
  explicit SystemClock(bool allow_cpu_counter);

  std::uint64_t counter() const noexcept {
#ifdef __x86_64__
    if (cpu_counter_) [[likely]]
      return __builtin_ia32_rdtsc();
#endif
    return static_cast<std::uint64_t>(boot_now().time_since_epoch().count());
  }
  /// How far the counter moves in `span` (at most a second), erring low.
  std::uint64_t counts_in(Duration span) const noexcept {
    return static_cast<std::uint64_t>(span.count()) * rate_.load(std::memory_order_relaxed) >> 24;
  }
  static WallTime wall() noexcept { return wall_now(); }
  static BootTime boot() noexcept { return boot_now(); }

  bool uses_cpu_counter() const noexcept { return cpu_counter_; }
  /// Measures the counter's rate over the time since the last call. One thread at a time.
  void calibrate() noexcept;

 private:
  struct Sample {
    BootTime before;
    std::uint64_t count = 0;
    BootTime after;
  };

  Sample sample() const noexcept;
  static std::uint64_t rate_between(Sample from, Sample to) noexcept;

  bool cpu_counter_;
  /// Counts in a nanosecond, times 2^24.
  std::atomic<std::uint64_t> rate_{std::uint64_t{1} << 24};
  Sample previous_;
  std::uint64_t last_measured_ = 0;
};

}  // namespace firn
