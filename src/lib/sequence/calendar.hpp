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
  /// There is no way back from a period, so one wild clock must not start it: refuses one that is
  /// more than a day ahead of the store's clock.
  Result<void> check_start(Period period, const std::optional<StoreTime>& store_time) const;

 private:
  cctz::time_zone zone_;
  Restart restart_ = Restart::never;
};

/// "2025-01-31"
std::string format_day(Day day);

}  // namespace firn
