#pragma once

#include <string_view>

#include <firn/result.hpp>

namespace firn::input {

/// What a pattern as for strptime reads, beside the date.
struct TimePattern {
  bool has_time_of_day = false;
  bool has_zone = false;

  /// Refuses a pattern that would read times wrongly and without complaint, such as one with the
  /// minute's %M in place of the month's %m.
  static Result<TimePattern> check(std::string_view pattern);
};

}  // namespace firn::input
