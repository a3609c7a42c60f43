#pragma once

#include <string_view>

#include <firn/time.hpp>

namespace firn {

struct WrittenTime {
  /// Taken as UTC unless it states a zone.
  Timestamp time;
  bool states_zone = false;
  /// It names a day, and no time of day.
  bool date_only = false;
};

/// parse_time(), for a caller that knows the zone of times which state none.
Result<WrittenTime> parse_written_time(std::string_view text);

}  // namespace firn
