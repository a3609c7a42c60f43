#include <fmt/core.h>

#include <algorithm>
#include <array>

#include <firn/time.hpp>

#include "lib/text/strings.hpp"

namespace firn {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t milliseconds;
};

constexpr std::uint64_t one_day = 86'400'000;
constexpr std::uint64_t longest_duration = 3650 * one_day;
constexpr std::array<Unit, 7> units = {{{"d", one_day},
                                        {"h", 3'600'000},
                                        {"m", 60'000},
                                        {"min", 60'000},
                                        {"s", 1000},
                                        {"sec", 1000},
                                        {"ms", 1}}};

std::string_view take_while(std::string_view& text, bool (*wanted)(char)) {
  const std::string_view taken(text.begin(), std::find_if_not(text.begin(), text.end(), wanted));
  text.remove_prefix(taken.size());
  return taken;
}

// Takes one number and its unit from the front.
Result<std::uint64_t> take_term(std::string_view& rest) {
  const auto whole = parse_unsigned(take_while(rest, is_digit));
  std::string_view fraction;
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    fraction = take_while(rest, is_digit);
  }
  rest = trim(rest);
  const std::string name = to_lower(take_while(rest, is_letter));
  rest = trim(rest);

  if (!whole || fraction.size() > 9) return invalid("write a number and a unit, as in 250ms or 2s");
  const auto* const unit =
      std::find_if(units.begin(), units.end(), [&](Unit each) { return each.name == name; });
  if (unit == units.end()) return invalid("it needs a unit: ms, s, m, h or d, as in 2s");
  if (*whole > longest_duration / unit->milliseconds) return longest_duration + 1;

  std::uint64_t scale = 1;
  for (std::size_t i = 0; i < fraction.size(); ++i) scale *= 10;
  const std::uint64_t part = parse_unsigned(fraction).value_or(0) * unit->milliseconds;
  if (part % scale != 0) return invalid("it is not a whole number of milliseconds");
  return *whole * unit->milliseconds + part / scale;
}

}  // namespace

Result<std::chrono::milliseconds> parse_duration(std::string_view text) {
  std::string_view rest = trim(text);
  if (rest == "0") return std::chrono::milliseconds(0);
  std::uint64_t total = 0;
  do {
    const auto term = take_term(rest);
    if (!term) return term.error().with_context(quote(text) + " is not a duration");
    total += *term;
    if (total > longest_duration) return invalid(quote(text) + " is longer than ten years");
  } while (!rest.empty());
  return std::chrono::milliseconds(total);
}

std::string format_duration(std::chrono::milliseconds duration) {
  std::string text = duration.count() < 0 ? "-" : "";
  auto left = static_cast<std::uint64_t>(duration.count());
  if (duration.count() < 0) left = 0 - left;
  if (left < 1000) return left == 0 ? "0s" : fmt::format("{}{}ms", text, left);

  for (const Unit& unit : {units[0], units[1], units[2]}) {
    if (left >= unit.milliseconds) text += fmt::format("{}{}", left / unit.milliseconds, unit.name);
    left %= unit.milliseconds;
  }
  if (left != 0) text += fmt::format("{}s", static_cast<double>(left) / 1000);
  return text;
}

}  // namespace firn
