#include "lib/id/pasted_ids.hpp"

#include <algorithm>
#include <array>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

constexpr auto paste_separators = std::to_array<std::string_view>(
    {" ",      "\t",     "\r",     "\n",     ",",      ";",      "|",     "[",
     "]",      "(",      ")",      "\"",     "'",      "`",      "=\"",   "\u00a0",
     "\u200b", "\u202f", "\ufeff", "\u2018", "\u2019", "\u201c", "\u201d"});

std::size_t separator_length(std::string_view text) {
  if (is_digit(text[0]) || is_letter(text[0])) return 0;
  for (std::string_view separator : paste_separators) {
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

bool is_one_grouped_number(const std::vector<std::string_view>& pieces) {
  const auto is_group = [](std::string_view piece) {
    return piece.size() == 3 && parse_unsigned(piece);
  };
  return pieces.size() >= 4 && pieces[0].size() <= 3 &&
         std::all_of(pieces.begin() + 1, pieces.end(), is_group);
}

}  // namespace

Result<std::vector<std::string_view>> split_pasted_ids(std::string_view line) {
  std::vector<std::string_view> pieces;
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

bool may_be_128_bits(std::string_view piece) {
  constexpr std::size_t ulid_size = 26;
  // The nil UUID and the earliest ULIDs have only digits, but no number is written with a zero
  // first.
  return piece.size() >= ulid_size && (piece[0] == '0' || !std::ranges::all_of(piece, is_digit));
}

Result<std::variant<Id, UuidText>> read_pasted_id(std::string_view piece, TextForm form) {
  if (may_be_128_bits(piece)) {
    UuidText uuid = FIRN_TRY(UuidText::parse(piece));
    return uuid;
  }
  if (form == TextForm::hex && to_lower(piece.substr(0, 2)) == "0x") piece.remove_prefix(2);
  const Id id = FIRN_TRY(Id::parse(piece, form));
  return id;
}

}  // namespace firn
