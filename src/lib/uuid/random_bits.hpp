#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace firn {

/// One thread's buffer of bits from OpenSSL's generator.
class RandomBits {
 public:
  /// Call it before take(), with the wall clock's second. It wipes and reseeds in each new second,
  /// so that copies of a process part ways (I8), and after a fork() or a reopen_all(). Both throw
  /// if the system has no randomness to give.
  void make_current(std::int64_t second) {
    if (second != seeded_at_ || !is_current()) [[unlikely]]
      reseed(second);
  }
  static void reopen_all() noexcept { ++reopenings; }

  template <std::size_t count>
  std::array<std::uint64_t, count> take() {
    if (left_ < count) [[unlikely]]
      refill();
    left_ -= count;
    std::array<std::uint64_t, count> taken{};
    std::swap_ranges(taken.begin(), taken.end(), words_.begin() + left_);
    return taken;
  }
  std::uint64_t take() { return take<1>()[0]; }

 private:
  bool is_current() const {
    return process_ != nullptr && *process_ == seeded_in_ && reopenings == seeded_after_;
  }
  [[gnu::noinline]] void reseed(std::int64_t second);
  [[gnu::noinline]] void refill();

  static inline std::atomic<std::uint64_t> reopenings{0};

  std::size_t left_ = 0;
  const std::atomic<std::uint64_t>* process_ = nullptr;
  /// What `*process_` and `reopenings` were at the last seeding.
  std::uint64_t seeded_in_ = 0;
  std::uint64_t seeded_after_ = 0;
  std::int64_t seeded_at_ = 0;
  /// A call to OpenSSL costs as much as 4 kB of its output does.
  std::array<std::uint64_t, 1024> words_{};
};

}  // namespace firn
