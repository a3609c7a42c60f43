#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace firn {

/// One thread's buffer of bits from OpenSSL's generator.
class RandomBits {
 public:
  /// This thread's, wiped and reseeded if there has been a fork() or a reopen_uuids() since its
  /// last use. It and take() throw if the system has no randomness to give.
  static RandomBits& of_this_thread();

  std::uint64_t take() {
    if (left_ == 0) refill();
    return std::exchange(words_[--left_], 0);
  }

 private:
  void reseed();
  void refill();

  std::array<std::uint64_t, 512> words_{};
  std::size_t left_ = 0;
  std::uint64_t generation_ = 0;
  std::uint64_t reopenings_ = 0;
};

}  // namespace firn
