#include "tools/audit/rounding.hpp"

#include <charconv>
#include <cmath>

namespace firn::audit {
namespace {

/// Whether `id` has more than `kept` digits, and only zeros after those.
bool has_zeros_after(std::uint64_t id, int kept) {
  std::uint64_t limit = 1;
  for (int i = 0; i < kept; ++i) limit *= 10;
  if (id < limit) return false;
  for (; id >= limit; id /= 10) {
    if (id % 10 != 0) return false;
  }
  return true;
}

/// Whether `id` is what printing the nearest double in the fewest digits gives.
bool survives_double(std::uint64_t id) {
  std::array<char, 32> text{};
  std::to_chars(text.data(), text.data() + text.size(), static_cast<double>(id),
                std::chars_format::scientific);
  std::uint64_t digits = 0;
  for (const char* c = text.data(); *c != 'e'; ++c) {
    if (*c != '.') digits = digits * 10 + static_cast<std::uint64_t>(*c - '0');
  }
  while (id > digits && id % 10 == 0) id /= 10;
  return id == digits;
}

/// Whether `seen` events, where `expected` are due, come by chance less than once in 100,000 files.
/// That chance is at most expected^seen / seen!, and seen! is at least Stirling's formula.
bool beyond_chance(std::uint64_t seen, double expected) {
  if (seen == 0) return false;
  const auto k = static_cast<double>(seen);
  return k * (std::log(expected / k) + 1) - std::log(6.28 * k) / 2 < std::log(1e-5);
}

}  // namespace

bool could_be_rounded(std::uint64_t id, Rounding rounding) {
  if (rounding == Rounding::spreadsheet) return has_zeros_after(id, 15);
  return rounding == Rounding::javascript && id > exact_in_double;
}

void RoundingDetector::examine(std::uint64_t id) {
  all_doubles_ = all_doubles_ && survives_double(id);
  // True ids from whole seconds, with a sequence of 0, can all end in the same decimal digits.
  // Rounding would hardly leave their low bits clear.
  if (id % 1024 == 0) return;
  if (has_zeros_after(id, 15)) ++spreadsheet_signs_;
  if (all_doubles_ && has_zeros_after(id, 17)) ++javascript_signs_;
}

Rounding RoundingDetector::verdict() const {
  // Ids are often even, so each further zero is taken to come one time in 5, not in 10.
  const auto count = [&](std::size_t extra) { return static_cast<double>(long_ids_[extra]); };
  const bool spreadsheet = beyond_chance(
      spreadsheet_signs_, count(0) / 5 + count(1) / 25 + count(2) / 125 + count(3) / 625);
  const bool javascript =
      all_doubles_ && beyond_chance(javascript_signs_, count(2) / 5 + count(3) / 25);
  // A double's digits often number 15 or fewer; a spreadsheet's always do.
  if (javascript && (!spreadsheet || spreadsheet_signs_ < javascript_signs_)) {
    return Rounding::javascript;
  }
  return spreadsheet ? Rounding::spreadsheet : Rounding::none;
}

}  // namespace firn::audit
