#pragma once

#include <cctz/time_zone.h>

#include <string>
#include <string_view>

#include <firn/time.hpp>

#include "tools/input/column_reader.hpp"

namespace firn::input {

/// How an export writes its times. The default reads what parse_time() does.
class TimeFormat {
 public:
  /// Which of its two readings to give a local time that came twice, when the clocks went back.
  enum class Repeated { refuse, earlier, later };

  /// `format` is empty, "unix", "unix_ms", "unix_us", "unix_ns" or a pattern as for strptime.
  /// `zone`, for times that state none, is empty for UTC, a name or an offset.
  static Result<TimeFormat> make(std::string format, const std::string& zone, Repeated repeated);

  /// An Error names the flag that would read the text, if there is one.
  Result<Timestamp> read(std::string_view text) const;

  /// Seeks the column of creation times. It is valid while this object lives.
  ColumnQuery query(std::string column, std::string key) const;

 private:
  Result<Timestamp> read_unix(std::string_view text) const;
  Result<Timestamp> in_zone(std::string_view text, Timestamp as_if_utc) const;
  Look look_at(std::string_view cell) const;

  std::string format_;
  bool format_has_zone_ = false;
  /// For Unix times: how many digits are finer than a second.
  int unix_digits_ = -1;
  cctz::time_zone zone_;
  Repeated repeated_ = Repeated::refuse;
};

}  // namespace firn::input
