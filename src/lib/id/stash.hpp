#pragma once

#include <atomic>
#include <cstdint>

namespace firn {

/// Values that one thread has taken from a shared word, ahead of its need. The word only rises,
/// and by swaps, so they are this thread's alone. It uses them only while the word is as it left
/// it, so values still rise across threads (I5), for a load in place of a swap.
struct Stash {
  /// How far to take ahead. Another thread's call wastes that, so it is under 1% of the streak.
  static std::uint64_t spare(std::uint64_t streak) { return streak / 128; }

  /// `name` tells the word from any other that has existed, and `loaded` was just read from it.
  bool is_current(std::uint64_t name, std::uint64_t loaded) const {
    return ((name ^ word) | (loaded ^ top)) == 0;  // One branch is faster than two.
  }
  /// Starts afresh at `loaded`, unless the stash is current.
  void follow(std::uint64_t name, std::uint64_t loaded) {
    if (!is_current(name, loaded)) [[unlikely]]
      fill(name, loaded, loaded, loaded);
  }
  void fill(std::uint64_t name, std::uint64_t start, std::uint64_t last_used, std::uint64_t end) {
    word = name;
    streak_start = start;
    used = last_used;
    top = end;
  }

  std::uint64_t word = 0;
  /// The stash is the values above `used`, up to and including `top`.
  std::uint64_t used = 0;
  std::uint64_t top = 0;
  /// Since this value, the thread has used every one.
  std::uint64_t streak_start = 0;
  /// Set during a call, so that a signal handler's call can keep off it.
  bool busy = false;
};

/// Marks a stash as busy. The fences keep its accesses inside, as a signal handler sees them.
class BusyStash {
 public:
  explicit BusyStash(Stash& stash) : stash_(stash) {
    stash_.busy = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~BusyStash() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    stash_.busy = false;
  }
  BusyStash(const BusyStash&) = delete;
  BusyStash& operator=(const BusyStash&) = delete;

 private:
  Stash& stash_;
};

}  // namespace firn
