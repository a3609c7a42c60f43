#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "lib/id/stash.hpp"

namespace firn {

/// The ordered part of a version 7 UUID: Unix milliseconds above a counter (RFC 9562, section 6.2,
/// method 1). A full counter carries into the time, so it never wraps. Thread-safe.
class UuidStamps {
 public:
  static constexpr int counter_bits = 20;

  /// The first of `count` stamps in a row, all above every earlier one. `random()` is called in a
  /// new millisecond, to start the counter somewhere in its lower half. `stash` is the calling
  /// thread's own, and serves no other UuidStamps.
  template <typename Random>
  std::uint64_t take(Stash& stash, std::int64_t unix_ms, std::uint64_t count, Random&& random) {
    const auto tick = static_cast<std::uint64_t>(std::max<std::int64_t>(unix_ms, 0));
    for (;;) {
      // Relaxed: the value is all that is shared.
      std::uint64_t last = last_.load(std::memory_order_relaxed);
      stash.follow(0, last);
      if (stash.used >> counter_bits < tick) [[unlikely]] {
        const std::uint64_t start = tick << counter_bits | random() >> (65 - counter_bits);
        stash.streak_start = stash.used = start;
      }
      const std::uint64_t first = stash.used + 1;
      if (stash.used + count > last) [[unlikely]] {
        const std::uint64_t top =
            stash.used + count + Stash::spare(stash.used - stash.streak_start);
        if (!last_.compare_exchange_strong(last, top, std::memory_order_relaxed)) continue;
        stash.top = top;
      }
      stash.used += count;
      return first;
    }
  }

 private:
  std::atomic<std::uint64_t> last_{0};
};

}  // namespace firn
