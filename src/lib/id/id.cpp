#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include <firn/id.hpp>

#include "lib/id/crockford.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

struct FixedForm {
  std::string_view name;
  std::string_view digits;
  int digit_bits;
  std::size_t length;
};

constexpr FixedForm fixed_form(TextForm form) {
  return form == TextForm::hex ? FixedForm{"hex", hex_digits, 4, 16}
                               : FixedForm{"base32", crockford_upper, 5, 13};
}

Result<Id> parse_fixed(std::string_view text, FixedForm form) {
  const auto refuse = [&](std::string_view why) {
    return invalid(fmt::format("{} is not a {} id: {}", quote(text), form.name, why));
  };
  if (text.size() != form.length) return refuse(fmt::format("it needs {} digits", form.length));
  std::uint64_t bits = 0;
  for (char c : text) {
    std::size_t digit = form.digits.find(c);
    if (digit == std::string_view::npos && is_letter(c)) {
      digit = form.digits.find(static_cast<char>(c ^ ('a' ^ 'A')));
    }
    if (digit == std::string_view::npos)
      return refuse(quote({&c, 1}) + " is not one of its digits");
    if (bits >> (64 - form.digit_bits) != 0) return refuse("it does not fit 64 bits");
    bits = bits << form.digit_bits | digit;
  }
  return Id(bits);
}

bool all_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

// 1.0501E+18, or 1,0501E+18 where the comma is the decimal mark.
bool is_scientific(std::string_view text) {
  const std::size_t e = text.find_first_of("eE");
  if (e == std::string_view::npos) return false;
  std::string mantissa(text.substr(0, e));
  std::string_view exponent = text.substr(e + 1);
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  if (const auto mark = mantissa.find_first_of(".,"); mark == 1) mantissa.erase(mark, 1);
  return all_digits(mantissa) && all_digits(exponent) && exponent.size() <= 3;
}

std::string_view why_not_decimal(std::string_view text) {
  if (text.empty()) return "it is empty";
  if (all_digits(text)) return text[0] == '0' ? "it has leading zeros" : "it does not fit 64 bits";
  if (is_scientific(text)) {
    return "a spreadsheet has rounded it, and its last digits are lost; export the column again, "
           "as text";
  }
  if (text[0] == '-' && all_digits(text.substr(1))) return "it is negative";
  return "it must be digits only";
}

constexpr auto digit_pairs = [] {
  std::array<char, 200> pairs{};
  for (std::size_t i = 0; i < 100; ++i) {
    pairs[2 * i] = static_cast<char>('0' + i / 10);
    pairs[2 * i + 1] = static_cast<char>('0' + i % 10);
  }
  return pairs;
}();

}  // namespace

Result<Id> Id::parse(std::string_view text, TextForm form) {
  if (form != TextForm::decimal) return parse_fixed(text, fixed_form(form));
  const auto number = parse_unsigned(text);
  if (number && (text[0] != '0' || text.size() == 1)) return Id(*number);
  return invalid(fmt::format("{} is not an id: {}", quote(text), why_not_decimal(text)));
}

std::string Id::to_string(TextForm form) const {
  std::array<char, max_text_size> text{};
  return {text.data(), write(text.data(), form)};
}

char* Id::write(char* out, TextForm form) const noexcept {
  if (form == TextForm::decimal) return std::to_chars(out, out + max_text_size, bits_).ptr;
  const FixedForm fixed = fixed_form(form);
  std::uint64_t rest = bits_;
  for (std::size_t i = fixed.length; i-- > 0; rest >>= fixed.digit_bits) {
    out[i] = fixed.digits[rest & (fixed.digits.size() - 1)];
  }
  return out + fixed.length;
}

char* write_decimals(char* out, std::span<const Id> ids, std::string_view suffix) noexcept {
  constexpr std::uint64_t run = 10'000;
  std::array<char, 4> ending{};
  const std::size_t ending_size = suffix.copy(ending.data(), ending.size());

  // Copies have fixed sizes, which makes each a single move; the excess is overwritten next.
  for (const Id *id = ids.data(), *end = id + ids.size(); id != end;) {
    const std::uint64_t base = id->bits() / run * run;
    if (base == 0) {
      out = std::copy_n(ending.data(), ending_size, (id++)->write(out));
      continue;
    }
    std::array<char, 16> leading{};
    const std::ptrdiff_t leading_size =
        std::to_chars(leading.begin(), leading.end(), base / run).ptr - leading.data();
    for (; id != end && id->bits() >= base && id->bits() - base < run; ++id) {
      const auto low = static_cast<std::uint32_t>(id->bits() - base);
      std::memcpy(out, leading.data(), leading.size());
      out += leading_size;
      std::memcpy(out, &digit_pairs[low / 100 * 2], 2);
      std::memcpy(out + 2, &digit_pairs[low % 100 * 2], 2);
      std::memcpy(out + 4, ending.data(), ending.size());
      out += 4 + ending_size;
    }
  }
  return out;
}

}  // namespace firn
