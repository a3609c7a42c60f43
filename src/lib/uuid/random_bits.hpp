#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace firn {

/// One thread's buffer of bits from OpenSSL's generator.
class RandomBits {
 public:
  /// This thread's, wiped and reseeded if there has been a fork() or a reopen_all() since its last
  /// use. It and take() throw if the system has no randomness to give.
  static RandomBits& of_this_thread() {
    // It has no destructor, so other destructors may still make UUIDs as the thread ends.
    constinit thread_local RandomBits bits;
    if (!bits.is_current()) [[unlikely]]
      bits.reseed();
    return bits;
  }
  static void reopen_all() noexcept { ++reopenings; }

  std::uint64_t take() {
    if (left_ == 0) [[unlikely]]
      refill();
    return std::exchange(words_[--left_], 0);
  }

 private:
  bool is_current() const {
    return process_ != nullptr && *process_ == seeded_in_ && reopenings == seeded_after_;
  }
  [[gnu::noinline]] void reseed();
  [[gnu::noinline]] void refill();

  static inline std::atomic<std::uint64_t> reopenings{0};

  std::size_t left_ = 0;
  const std::atomic<std::uint64_t>* process_ = nullptr;
  /// What `*process_` and `reopenings` were at the last seeding.
  std::uint64_t seeded_in_ = 0;
  std::uint64_t seeded_after_ = 0;
  /// A call to OpenSSL costs as much as 4 kB of its output does.
  std::array<std::uint64_t, 1024> words_{};
};

}  // namespace firn
