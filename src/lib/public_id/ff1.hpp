// FF1, the format-preserving cipher of NIST SP 800-38G, section 6.2. For each key and tweak it is a
// permutation of the numbers of `Digits` digits in base `Radix`. The letters in the comments are
// the standard's.
#pragma once

#include <endian.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "lib/id/crockford.hpp"
#include "lib/public_id/aes.hpp"

namespace firn {

template <unsigned Radix, unsigned Digits>
class Ff1 {
 public:
  /// The enciphered P, which is the same for all tweaks of one size.
  static AesKey::Block header(const AesKey& key, std::size_t tweak_size) {
    AesKey::Block block = {1,      2,           1, 0, Radix >> 8, Radix & 0xff,
                           rounds, left_digits, 0, 0, 0,          Digits};
    for (std::size_t i = 0; i < 4; ++i)
      block[15 - i] = static_cast<std::uint8_t>(tweak_size >> (8 * i));
    key.cipher().encrypt(block);
    return block;
  }

  /// It takes the thread's cipher, so use it at once.
  Ff1(const AesKey& key, std::string_view tweak) : Ff1(key, tweak, header(key, tweak.size())) {}
  Ff1(const AesKey& key, std::string_view tweak, const AesKey::Block& tweaks_header)
      : cipher_(key.cipher()), mac_(tweaks_header) {
    // The CBC-MAC of P and of all of Q but the round and the half, which is the same in each round.
    const std::size_t blocks = (tweak.size() + half_bytes + 16) / 16;
    for (std::size_t block = 0; block < blocks; ++block) {
      if (block > 0) cipher_.encrypt(mac_);
      for (std::size_t i = 16 * block; i < 16 * block + 16 && i < tweak.size(); ++i) {
        mac_[i % 16] ^= static_cast<std::uint8_t>(tweak[i]);
      }
    }
  }

  Bits128 encrypt(Bits128 plain) const {
    auto left = static_cast<std::uint64_t>(plain / right_size);
    auto right = static_cast<std::uint64_t>(plain % right_size);
    for (unsigned round = 0; round < rounds; round += 2) {
      left = (left + offset<left_size>(round, right)) % left_size;
      right = (right + offset<right_size>(round + 1, left)) % right_size;
    }
    return Bits128{left} * right_size + right;
  }

  Bits128 decrypt(Bits128 hidden) const {
    auto left = static_cast<std::uint64_t>(hidden / right_size);
    auto right = static_cast<std::uint64_t>(hidden % right_size);
    for (unsigned round = rounds; round > 0; round -= 2) {
      right = (right + right_size - offset<right_size>(round - 1, left)) % right_size;
      left = (left + left_size - offset<left_size>(round - 2, right)) % left_size;
    }
    return Bits128{left} * right_size + right;
  }

 private:
  // One register: a block that is stored in two halves stalls the cipher's load of it.
  using Words [[gnu::vector_size(16)]] = std::uint64_t;

  static constexpr std::uint64_t power(unsigned digits) {
    return digits == 0 ? 1 : Radix * power(digits - 1);
  }
  static constexpr unsigned rounds = 10;
  static constexpr unsigned left_digits = Digits / 2;  // u
  static constexpr std::uint64_t left_size = power(left_digits);
  static constexpr std::uint64_t right_size = power(Digits - left_digits);
  static constexpr unsigned half_bytes = (std::bit_width(right_size - 1) + 7) / 8;  // b
  static constexpr unsigned offset_bytes = 4 * ((half_bytes + 3) / 4) + 4;          // d
  static_assert(half_bytes < 8, "the round and a half must fit one word");

  // y, modulo `Size`.
  template <std::uint64_t Size>
  std::uint64_t offset(std::uint64_t round, std::uint64_t half) const {
    Words words =
        std::bit_cast<Words>(mac_) ^ Words { 0, htobe64(round << (8 * half_bytes) | half) };
    auto block = std::bit_cast<AesKey::Block>(words);
    cipher_.encrypt(block);
    words = std::bit_cast<Words>(block);
    const Bits128 whole = Bits128{be64toh(words[0])} << 64 | be64toh(words[1]);
    return static_cast<std::uint64_t>((whole >> (128 - 8 * offset_bytes)) % Size);
  }

  AesKey::Cipher cipher_;
  AesKey::Block mac_;
};

}  // namespace firn
