#include "lib/id/crockford.hpp"

#include <algorithm>
#include <cstdint>

#include "lib/text/strings.hpp"

namespace firn {
namespace {

constexpr std::uint8_t not_a_digit = 0xff;

constexpr auto crockford_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_a_digit);
  for (std::uint8_t i = 0; i < 32; ++i) values[crockford_upper[i]] = values[crockford_lower[i]] = i;
  return values;
}();

}  // namespace

std::optional<Bits128> read_crockford(std::string_view text) {
  Bits128 bits = 0;
  for (const char c : text) {
    const std::uint8_t value = crockford_values[static_cast<unsigned char>(c)];
    if (value == not_a_digit || bits >> 123 != 0) return std::nullopt;
    bits = bits << 5 | value;
  }
  return bits;
}

Result<void> check_prefix(std::string_view prefix) {
  const auto allowed = [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; };
  if (prefix.empty() || prefix.size() > 63 || prefix.front() == '_' || prefix.back() == '_' ||
      !std::all_of(prefix.begin(), prefix.end(), allowed)) {
    return invalid(quote(prefix) +
                   " cannot be a prefix: use 1 to 63 of a-z and '_', with a letter at each end");
  }
  return {};
}

}  // namespace firn
