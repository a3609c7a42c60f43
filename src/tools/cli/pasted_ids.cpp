#include "tools/cli/pasted_ids.hpp"

#include <algorithm>
#include <array>

#include "lib/text/strings.hpp"

namespace firn::cli {
namespace {

constexpr auto separators = std::to_array<std::string_view>(
    {" ",      "\t",     "\r",     "\n",     ",",      ";",      "|",     "[",
     "]",      "(",      ")",      "\"",     "'",      "`",      "=\"",   "\u00a0",
     "\u200b", "\u202f", "\ufeff", "\u2018", "\u2019", "\u201c", "\u201d"});

std::size_t separator_length(std::string_view text) {
  if (is_digit(text[0]) || is_letter(text[0])) return 0;
  for (std::string_view separator : separators) {
    if (text.starts_with(separator)) return separator.size();
  }
  return 0;
}

// Whether the text starts like 1,0501E+18, whose comma is a decimal mark.
bool has_decimal_comma(std::string_view text) {
  if (text.size() < 3 || !is_digit(text[0]) || text[1] != ',') return false;
  const std::size_t end = text.find_first_not_of("0123456789", 2);
  return end != std::string_view::npos && to_lower(text.substr(end, 2)) == "e+";
}

// Empty at the end of the text.
std::string_view take_piece(std::string_view& text) {
  for (std::size_t skip = 0; !text.empty() && (skip = separator_length(text)) != 0;) {
    text.remove_prefix(skip);
  }
  std::size_t end = has_decimal_comma(text) ? 2 : 0;
  while (end < text.size() && separator_length(text.substr(end)) == 0) ++end;
  const std::string_view piece = text.substr(0, end);
  text.remove_prefix(end);
  return piece;
}

std::vector<std::string_view> json_ids(std::string_view line) {
  constexpr std::string_view key = "\"id\":";
  std::vector<std::string_view> ids;
  for (std::size_t at = 0; (at = line.find(key)) != std::string_view::npos;) {
    line.remove_prefix(at + key.size());
    const std::string_view piece = take_piece(line);
    ids.push_back(piece.substr(0, piece.find('}')));
  }
  return ids;
}

bool is_one_grouped_number(const std::vector<std::string_view>& pieces) {
  const auto is_group = [](std::string_view piece) {
    return piece.size() == 3 && parse_unsigned(piece);
  };
  return pieces.size() >= 4 && pieces[0].size() <= 3 &&
         std::all_of(pieces.begin() + 1, pieces.end(), is_group);
}

}  // namespace

Result<std::vector<std::string_view>> split_pasted_ids(std::string_view line) {
  std::vector<std::string_view> pieces = json_ids(line);
  if (!pieces.empty()) return pieces;
  for (std::string_view rest = line; !rest.empty();) {
    if (const std::string_view piece = take_piece(rest); !piece.empty()) pieces.push_back(piece);
  }
  if (is_one_grouped_number(pieces)) {
    return invalid(quote(trim(line)) +
                   " looks like one number with thousands separators: remove them, and check that "
                   "no spreadsheet has rounded it");
  }
  return pieces;
}

}  // namespace firn::cli
