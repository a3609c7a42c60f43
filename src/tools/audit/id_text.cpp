#include "tools/audit/id_text.hpp"

#include <algorithm>
#include <array>

#include "lib/text/strings.hpp"

namespace firn::audit {
namespace {

/// Ids that carry a time have 14 digits or more within weeks of their epoch.
constexpr std::uint64_t least_typical_id = 10'000'000'000'000;
/// Every whole number below it survives both a double and a spreadsheet.
constexpr std::uint64_t exact_in_floating_point = 1'000'000'000'000'000;

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

/// "1,050,118", or the same with any other country's separator.
std::optional<std::uint64_t> read_grouped(std::string_view cell) {
  static constexpr std::array<std::string_view, 8> separators = {",", ".",      " ",      "'",
                                                                 "_", "\u00a0", "\u202f", "\u2019"};
  const std::size_t lead = cell.find_first_not_of("0123456789");
  if (lead == 0 || lead > 3) return std::nullopt;

  std::string digits(cell.substr(0, lead));
  std::string_view rest = cell.substr(lead);
  const auto* separator =
      std::ranges::find_if(separators, [&](auto each) { return rest.starts_with(each); });
  if (separator == separators.end()) return std::nullopt;
  for (; !rest.empty(); rest.remove_prefix(separator->size() + 3)) {
    if (!rest.starts_with(*separator) || rest.size() < separator->size() + 3) return std::nullopt;
    digits += rest.substr(separator->size(), 3);
  }
  return parse_unsigned(digits);
}

bool is_scientific(std::string_view cell) {
  const std::size_t mark = cell.find_first_of("eE");
  if (mark == std::string_view::npos) return false;
  std::string_view exponent = cell.substr(mark + 1);
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const std::string_view mantissa = cell.substr(0, mark);
  const bool pointed = mantissa.size() > 2 && (mantissa[1] == '.' || mantissa[1] == ',');
  return all_digits(exponent) && exponent.size() <= 3 && all_digits(mantissa.substr(0, 1)) &&
         (mantissa.size() == 1 || (pointed && all_digits(mantissa.substr(2))));
}

IdCell read_decimal_cell(std::string_view cell) {
  using Kind = IdCell::Kind;
  if (const auto number = parse_unsigned(cell)) return {Kind::id, *number};
  if (is_scientific(cell)) return {Kind::floating_point};

  const std::size_t point = cell.rfind('.');
  const bool whole = point != std::string_view::npos && point + 1 < cell.size() &&
                     cell.find_first_not_of('0', point + 1) == std::string_view::npos;
  const auto grouped = read_grouped(cell);
  if (whole) {
    const std::string_view digits = cell.substr(0, point);
    auto number = parse_unsigned(digits);
    if (number && grouped) return {};  // "1.000" is one, or a thousand.
    if (!number && !grouped) number = read_grouped(digits);
    if (number && *number < exact_in_floating_point) return {Kind::id, *number};
    if (number) return {Kind::floating_point};
  }
  // One point may be a decimal point.
  if (grouped && std::ranges::count(cell, '.') != 1) return {Kind::id, *grouped};
  return {};
}

Look look_at_id(std::string_view cell, TextForm form) {
  const IdCell read = read_id_cell(cell, form);
  if (read.kind == IdCell::Kind::floating_point) return Look::typical;
  if (read.kind == IdCell::Kind::id) {
    return form != TextForm::decimal || read.id >= least_typical_id ? Look::typical
                                                                    : Look::possible;
  }
  // One word, largely of digits, that is too long for a date.
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(cell, is_digit));
  const bool word = cell.find_first_of(" :/_") == std::string_view::npos;
  const bool numeric = digits * 2 > cell.size() && std::ranges::count(cell, '-') < 2;
  return word && numeric ? Look::damaged : Look::text;
}

Naming name_of_ids(std::string_view heading) {
  if (heading == "id") return Naming::usual;
  const bool related = heading.ends_with("id") || heading.ends_with("ids") ||
                       heading.starts_with("id_") || heading == "key" || heading == "pk";
  const bool word = heading.ends_with("paid") || heading.ends_with("valid");
  return related && !word ? Naming::related : Naming::other;
}

}  // namespace

IdCell read_id_cell(std::string_view cell, TextForm form) {
  if (form == TextForm::decimal) return read_decimal_cell(cell);
  if (form == TextForm::hex && (cell.starts_with("0x") || cell.starts_with("\\x"))) {
    cell.remove_prefix(2);
  }
  if (const auto id = Id::parse(cell, form)) return {IdCell::Kind::id, id->bits()};
  return {is_scientific(cell) ? IdCell::Kind::floating_point : IdCell::Kind::other};
}

std::string why_not_an_id(std::string_view cell, TextForm form) {
  if (form == TextForm::hex) return "is not 16 hex digits";
  if (form == TextForm::base32) return "is not 13 base32 digits of a 64-bit number";
  if (all_digits(cell)) return "does not fit 64 bits";
  if (cell.starts_with('-') && all_digits(cell.substr(1))) return "is negative";
  if (Id::parse(cell, TextForm::hex)) return "is not decimal; for hex, give --from hex";
  if (Id::parse(cell, TextForm::base32)) return "is not decimal; for base32, give --from base32";
  return "is not a whole number";
}

ColumnQuery id_query(std::string column, TextForm form) {
  return {.column = std::move(column),
          .contents = "ids",
          .look = [form](std::string_view cell) { return look_at_id(cell, form); },
          .naming = name_of_ids};
}

}  // namespace firn::audit
