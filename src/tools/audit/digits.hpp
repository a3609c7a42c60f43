#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace firn::audit {

/// How many characters read_digits() may look at.
inline constexpr std::size_t digits_lookahead = 24;

/// Reads up to 19 digits, eight at a time, and gives their count. They cannot overflow.
inline std::size_t read_digits(const char* text, std::uint64_t& number) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t sum = 0;
  std::size_t count = 0;
  for (; count < 16 && std::endian::native == std::endian::little; count += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text + count, sizeof word);
    word ^= each_byte * '0';
    // A byte over 9 has its top bit set already, or after 0x76 is added.
    if (((word + each_byte * 0x76) | word) & each_byte * 0x80) break;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    sum = sum * 100'000'000 + ((word * 10'000 + (word >> 32)) & 0xffffffff);
  }
  for (; count < 19 && text[count] >= '0' && text[count] <= '9'; ++count) {
    sum = sum * 10 + static_cast<std::uint64_t>(text[count] - '0');
  }
  number = sum;
  return count;
}

}  // namespace firn::audit
