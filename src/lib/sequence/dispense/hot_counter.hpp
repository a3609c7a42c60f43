#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "lib/platform/clock.hpp"
#include "lib/platform/clones.hpp"
#include "lib/sequence/block.hpp"

namespace firn {

inline std::int64_t unix_second(WallTime time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

/// Hands out the numbers of one block without a lock. All zeros is an empty counter, which is what
/// a forked child finds.
///
/// Threads take *positions*, and a number is its position plus `offset_`. Positions only rise, and
/// recall() moves the cursor past every position of its block. So a thread whose compare-and-swap
/// succeeds has read the limit and the offset of that very block, however long it was paused, and
/// in whatever order the blocks' numbers come.
class HotCounter {
 public:
  /// Whether it was fed in this second of the wall clock, which a coarse clock may still show as
  /// the one before. Ask before take(): a process that was paused must look at its record first.
  /// So must one that has found a twin since, which has the same block (I8).
  bool is_fresh(std::int64_t second) const noexcept {
    return static_cast<std::uint64_t>(fed_in_.load(std::memory_order_acquire) - second) <= 1 &&
           twins_.load(std::memory_order_relaxed) == twins_found();
  }

  /// `count` numbers, or none. Any thread may call it.
  Block take(std::uint64_t count) noexcept {
    // Acquire, with lend()'s releases: a new limit shows the new offset, and either shows that the
    // cursor has left the old block.
    std::uint64_t at = cursor_.load(std::memory_order_acquire);
    for (;;) {
      const std::uint64_t limit = limit_.load(std::memory_order_acquire);
      const std::uint64_t offset = offset_.load(std::memory_order_acquire);
      if (at >= limit || limit - at < count) return {};
      const std::uint64_t end = at + count;
      if (cursor_.compare_exchange_weak(at, end, std::memory_order_acquire)) {
        return {at + offset, end + offset};
      }
    }
  }

  // One thread at a time may call the rest.

  /// Stops every thread from taking, and gives what was left.
  Block recall() noexcept {
    const std::uint64_t limit = limit_.load(std::memory_order_relaxed);
    const std::uint64_t offset = offset_.load(std::memory_order_relaxed);
    const std::uint64_t at = cursor_.exchange(limit, std::memory_order_acq_rel);
    return {at + offset, limit + offset};
  }

  /// Needs an empty counter.
  void lend(Block block, std::int64_t second = 0) noexcept {
    twins_.store(twins_found(), std::memory_order_relaxed);
    fed_in_.store(second, std::memory_order_release);
    const std::uint64_t at = limit_.load(std::memory_order_relaxed);
    offset_.store(block.first - at, std::memory_order_release);
    limit_.store(at + block.size(), std::memory_order_release);
  }

  std::uint64_t left() const noexcept {
    return limit_.load(std::memory_order_relaxed) - cursor_.load(std::memory_order_relaxed);
  }

 private:
  alignas(64) std::atomic<std::uint64_t> cursor_{0};
  alignas(64) std::atomic<std::uint64_t> limit_{0};
  std::atomic<std::uint64_t> offset_{0};
  std::atomic<std::int64_t> fed_in_{0};
  std::atomic<std::uint64_t> twins_{0};
};

}  // namespace firn
