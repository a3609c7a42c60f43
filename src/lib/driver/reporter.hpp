#pragma once

#include <string>
#include <vector>

#include <firn/event.hpp>
#include <firn/status.hpp>

#include "lib/platform/clock.hpp"

namespace firn {

/// A machine's log lines and alarms. An alarm is reported once when raised and once when cleared.
class Reporter {
 public:
  void log(Severity severity, std::string message);
  void raise(Alarm alarm, WallTime now, std::string message);
  void clear(Alarm alarm, std::string message);

  bool is_raised(Alarm alarm) const;
  const std::vector<ActiveAlarm>& active() const { return active_; }
  /// What has been reported since the last call, for Step::events.
  std::vector<Event> take_events();

 private:
  std::vector<ActiveAlarm> active_;
  std::vector<Event> events_;
};

}  // namespace firn
