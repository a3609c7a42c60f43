#include "server/http/request.hpp"

#include <openssl/crypto.h>

#include <algorithm>

#include "lib/text/strings.hpp"

namespace firn::server {
namespace {

bool has_zero_quality(std::string_view parameters) {
  while (!parameters.empty()) {
    std::string_view value = take_until(parameters, ';');
    if (equals_ignoring_case(trim(take_until(value, '=')), "q")) {
      return trim(value).find_first_not_of("0.") == std::string_view::npos;
    }
  }
  return false;
}

}  // namespace

bool equals_ignoring_case(std::string_view text, std::string_view lower_case) {
  return std::equal(
      text.begin(), text.end(), lower_case.begin(), lower_case.end(),
      [](char given, char lower) { return (is_letter(given) ? given | 0x20 : given) == lower; });
}

void Acceptance::Verdict::consider(int range_specificity, bool range_accepts) {
  if (range_specificity > specificity) *this = {range_specificity, range_accepts};
}

void Acceptance::add(std::string_view header_value) {
  while (!header_value.empty()) {
    std::string_view parameters = take_until(header_value, ',');
    const std::string_view range = trim(take_until(parameters, ';'));
    const bool accepts = !has_zero_quality(parameters);
    if (range == "*/*") {
      text_.consider(1, accepts);
      json_.consider(1, accepts);
    } else if (equals_ignoring_case(range, "text/*")) {
      text_.consider(2, accepts);
    } else if (equals_ignoring_case(range, "application/*")) {
      json_.consider(2, accepts);
    } else if (equals_ignoring_case(range, "text/plain")) {
      text_.consider(3, accepts);
    } else if (equals_ignoring_case(range, "application/json")) {
      json_.consider(3, accepts);
    }
  }
}

bool bears_token(std::string_view authorization, std::string_view token) {
  if (!equals_ignoring_case(take_until(authorization, ' '), "bearer")) return false;
  const std::string_view given = trim(authorization);
  const bool same_size = given.size() == token.size();
  const int difference =
      CRYPTO_memcmp(same_size ? given.data() : token.data(), token.data(), token.size());
  return same_size && difference == 0;
}

}  // namespace firn::server
