#pragma once

#include <cctz/time_zone.h>

#include <optional>
#include <string>

#include "lib/platform/clock.hpp"
#include "lib/sequence/block.hpp"

namespace firn {

/// A sequence's dates. The default is UTC without a restart.
class Calendar {
 public:
  Calendar() = default;
  /// Reads the zone's file, the first time in a process.
  static Result<Calendar> load(const SequenceDefinition& definition);

  bool restarts() const { return restart_ != Restart::never; }
  Day day_at(WallTime time) const;
  Period period_at(WallTime time) const;
  /// One wild clock must not start a period for everybody. Refuses one that is more than a day
  /// ahead of the store's clock or, if it has none, when `now` is very long after its `steady`
  /// pulse.
  Result<void> check_start(Period period, const std::optional<StoreTime>& store_time,
                           Timestamp steady, Timestamp now) const;
  /// Refuses to date numbers in a period that is over two days ahead of the clock.
  Result<void> check_reached(Period period, WallTime now) const;

 private:
  cctz::time_zone zone_;
  Restart restart_ = Restart::never;
};

/// "2025-01-31"
std::string format_day(Day day);

}  // namespace firn
