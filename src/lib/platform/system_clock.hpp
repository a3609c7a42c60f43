#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>

#include "lib/platform/clock.hpp"

namespace firn {

/// The hot path's clocks: the wall clock, and a cheaper counter that tells when to read it again.
class SystemClock {
 public:
  enum class Counter : std::uint8_t {
    cpu,           ///< Only where it is known to be steady, and the same on every core.
    coarse_clock,  ///< The cheapest, but it moves only at the kernel's timer interrupts.
    boot_clock,
  };

  /// The cheapest counter for a caller that may go on using a tick for `precision` after its end.
  static Counter cheapest_counter(Duration tick, Duration precision, bool allow_cpu_counter);

  explicit SystemClock(Counter counter);

  std::uint64_t counter() const noexcept {
    if (counter_ == Counter::cpu) [[likely]]
      return read_cpu_counter();
    timespec time;
    clock_gettime(counter_ == Counter::coarse_clock ? CLOCK_REALTIME_COARSE : CLOCK_BOOTTIME,
                  &time);
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  }
  /// How far the counter moves in `span` (at most a second), erring low.
  std::uint64_t counts_in(Duration span) const noexcept {
    if (counter_ == Counter::coarse_clock) return span >= resolution_ ? 1 : 0;
    return static_cast<std::uint64_t>(span.count()) * rate_.load(std::memory_order_relaxed) >> 24;
  }
  /// The counter may stand still for this long.
  Duration resolution() const noexcept { return resolution_; }
  static WallTime wall() noexcept { return wall_now(); }
  static BootTime boot() noexcept { return boot_now(); }

  bool uses_cpu_counter() const noexcept { return counter_ == Counter::cpu; }
  /// Measures the counter's rate over the time since the last call. One thread at a time.
  void calibrate() noexcept;

 private:
  struct Sample {
    BootTime before;
    std::uint64_t count = 0;
    BootTime after;
  };

  static std::uint64_t read_cpu_counter() noexcept {
    std::uint64_t count = 0;
#if defined(__x86_64__)
    count = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    asm volatile("mrs %0, cntvct_el0" : "=r"(count));
#endif
    return count;
  }

  static Sample sample() noexcept;
  static std::uint64_t rate_between(Sample from, Sample to) noexcept;

  const Counter counter_;
  const Duration resolution_;
  /// Counts in a nanosecond, times 2^24.
  std::atomic<std::uint64_t> rate_{std::uint64_t{1} << 24};
  Sample previous_;
  std::uint64_t last_measured_ = 0;
};

}  // namespace firn
