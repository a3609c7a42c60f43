#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/error.hpp>

namespace firn {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

/// Without white space at either end; no-break and zero-width spaces count as white space.
std::string_view trim(std::string_view text);
/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string to_lower(std::string_view text);
/// Use this and not Beast's iequals, which in Boost 1.74 reads a byte past both texts.
bool equals_in_any_case(std::string_view text, std::string_view lower_case);

/// Digits only; empty for anything else and on overflow.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// Somebody's text made fit for one line of a message: control characters and bytes that are not
/// UTF-8 are escaped.
std::string printable(std::string_view text);
/// printable(), cut short if it is long, in quotation marks.
std::string quote(std::string_view text);

/// Escapes every byte but letters, digits and "_.:,-" as %XX.
std::string percent_encode(std::string_view text);
/// Empty if an escape is malformed.
std::optional<std::string> percent_decode(std::string_view text);

/// "4,096,000"
std::string with_commas(std::uint64_t number);

/// How many single-character edits turn one into the other.
std::size_t edit_distance(std::string_view a, std::string_view b);
/// The candidate with the least edit distance.
std::string_view nearest(std::string_view text, const std::vector<std::string_view>& candidates);

inline Error invalid(std::string message) {
  return {ErrorCode::invalid_argument, std::move(message)};
}

}  // namespace firn
