#include "tools/audit/id_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include <firn/time.hpp>

#include "lib/id/pasted_ids.hpp"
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

/// Any notation counts, so that a column is never passed over for being in another one.
input::Look look_at_id(std::string_view cell) {
  using input::Look;
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const IdCell read = read_decimal_cell(cell);
  if (read.kind == IdCell::Kind::floating_point) return Look::strong;
  if (read.kind == IdCell::Kind::id) return read.id >= least_typical_id ? Look::strong : Look::weak;

  const auto digits = std::ranges::count_if(cell, is_digit);
  const bool word = cell.find_first_of(" \t,;|.@") == std::string_view::npos;
  if (!word || digits == 0 || parse_time(cell)) return Look::no;
  if (digits >= 4 && cell.size() >= 10) return Look::strong;
  return digits >= 3 || Id::parse(cell, TextForm::base32) ? Look::weak : Look::no;
}

input::Naming name_of_ids(std::string_view heading) {
  using input::Naming;
  if (heading == "id" || heading == "_id" || heading == "ids") return Naming::usual;
  static constexpr std::array<std::string_view, 6> names = {"key",    "pk",     "snowflake",
                                                            "serial", "number", "nextval"};
  const bool related = heading.ends_with("id") || heading.ends_with("ids") ||
                       heading.starts_with("id_") || std::ranges::count(names, heading) > 0;
  const bool word = heading.ends_with("paid") || heading.ends_with("valid");
  return related && !word ? Naming::related : Naming::other;
}

}  // namespace

IdCell read_id_cell(std::string_view cell, TextForm form) {
  if (form == TextForm::decimal && cell.starts_with('-')) {
    const IdCell size = read_decimal_cell(cell.substr(1));
    if (size.kind != IdCell::Kind::id || size.id == 0) return size;
    return size.id <= std::uint64_t{1} << 63 ? IdCell{IdCell::Kind::negative, -size.id} : IdCell{};
  }
  if (form == TextForm::decimal) return read_decimal_cell(cell);
  if (form == TextForm::hex &&
      (cell.starts_with("0x") || cell.starts_with("0X") || cell.starts_with("\\x"))) {
    cell.remove_prefix(2);
  }
  if (const auto id = Id::parse(cell, form)) return {IdCell::Kind::id, id->bits()};
  return {is_scientific(cell) ? IdCell::Kind::floating_point : IdCell::Kind::other};
}

std::string why_not_an_id(std::string_view cell, TextForm form) {
  if (form == TextForm::hex) return "is not 16 hex digits";
  if (form == TextForm::base32) return "is not 13 base32 digits of a 64-bit number";
  if (all_digits(cell.substr(cell.starts_with('-') ? 1 : 0))) return "does not fit 64 bits";
  if (Id::parse(cell, TextForm::hex)) return "is not decimal; for hex, give --from hex";
  if (Id::parse(cell, TextForm::base32)) return "is not decimal; for base32, give --from base32";
  const bool serial = std::ranges::any_of(cell, is_digit) && std::ranges::any_of(cell, is_letter);
  return fmt::format("is not a whole number{}{}", may_be_128_bits(cell) ? " or a UUID" : "",
                     serial ? "; for serials, give --from text" : "");
}

input::ColumnQuery id_query(std::string column) {
  return {
      .column = std::move(column), .contents = "ids", .look = look_at_id, .naming = name_of_ids};
}

}  // namespace firn::audit
