// Crockford's base 32, in which ids, ULIDs, TypeIDs and public ids are written.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include <firn/result.hpp>

namespace firn {

__extension__ using Bits128 = unsigned __int128;

inline constexpr std::string_view crockford_upper = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
inline constexpr std::string_view crockford_lower = "0123456789abcdefghjkmnpqrstvwxyz";

/// Writes the lowest `count` digits, and gives their end.
inline char* write_crockford(char* out, Bits128 bits, std::size_t count, std::string_view digits) {
  for (std::size_t i = count; i-- > 0; bits >>= 5) out[i] = digits[bits & 31];
  return out + count;
}

/// Takes either case. Empty if a character is no digit, or the number has more than 128 bits.
std::optional<Bits128> read_crockford(std::string_view text);

/// The rule for the prefix of a TypeID or a public id.
Result<void> check_prefix(std::string_view prefix);

}  // namespace firn
