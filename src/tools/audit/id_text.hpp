// Ids as exports write them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <firn/id.hpp>

#include "tools/input/column_reader.hpp"

namespace firn::audit {

/// What an audit takes its values for.
struct Notation {
  enum class Kind {
    ids,      ///< 64-bit ids in `form`, UUIDs, ULIDs and TypeIDs.
    numbers,  ///< A sequence's numbers, which have no time and no worker.
    text,     ///< Serials, which are compared as they are written.
  };

  Kind kind = Kind::ids;
  TextForm form = TextForm::decimal;
};

struct IdCell {
  enum class Kind {
    other,
    id,
    negative,        ///< `id` has its 64 bits.
    floating_point,  ///< "1.0501E+18": the digits that made it an id are gone.
  };

  Kind kind = Kind::other;
  std::uint64_t id = 0;
};

/// Takes what Id::parse does, and also a minus, leading zeros, grouped digits, "12.0" and a "0x"
/// before hex.
IdCell read_id_cell(std::string_view cell, TextForm form);

/// Why read_id_cell() found no id, and the cure if there is one: "does not fit 64 bits".
std::string why_not_an_id(std::string_view cell, TextForm form);

input::ColumnQuery id_query(std::string column);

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
