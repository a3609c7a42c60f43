#include "server/http/request.hpp"

#include "lib/text/strings.hpp"

namespace firn::server {
namespace {

bool has_zero_quality(std::string_view parameters) {
  while (!parameters.empty()) {
    std::string_view value = take_until(parameters, ';');
    if (equals_in_any_case(trim(take_until(value, '=')), "q")) {
      return trim(value).find_first_not_of("0.") == std::string_view::npos;
    }
  }
  return false;
}

}  // namespace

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
    } else if (equals_in_any_case(range, "text/*")) {
      text_.consider(2, accepts);
    } else if (equals_in_any_case(range, "application/*")) {
      json_.consider(2, accepts);
    } else if (equals_in_any_case(range, "text/plain")) {
      text_.consider(3, accepts);
    } else if (equals_in_any_case(range, "application/json")) {
      json_.consider(3, accepts);
    }
  }
}

std::string_view bearer_token(std::string_view authorization) {
  return equals_in_any_case(take_until(authorization, ' '), "bearer") ? trim(authorization) : "";
}

}  // namespace firn::server
