#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace firn {

/// The ordered part of a version 7 UUID: Unix milliseconds above a counter (RFC 9562, section 6.2,
/// method 1). A full counter carries into the time, so it never wraps. Thread-safe.
class UuidStamps {
 public:
  static constexpr int counter_bits = 20;

  /// The first of `count` stamps in a row, all above every earlier one. `random()` is called in a
  /// new millisecond, to start the counter somewhere in its lower half.
  template <typename Random>
  std::uint64_t take(std::int64_t unix_ms, std::uint64_t count, Random&& random) {
    const auto tick = static_cast<std::uint64_t>(std::max<std::int64_t>(unix_ms, 0));
    // Relaxed: the value is all that is shared.
    std::uint64_t next = next_.load(std::memory_order_relaxed);
    for (;;) {
      const std::uint64_t first = next >> counter_bits >= tick
                                      ? next
                                      : tick << counter_bits | random() >> (65 - counter_bits);
      if (next_.compare_exchange_weak(next, first + count, std::memory_order_relaxed)) return first;
    }
  }

 private:
  std::atomic<std::uint64_t> next_{0};
};

}  // namespace firn
