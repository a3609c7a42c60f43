#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <firn/export.h>

namespace firn {

/// A condition that needs an operator. Each is reported once when raised and once when cleared.
enum class Alarm {
  clock_moved_backwards,  ///< By more than rollback_tolerance: no ids until it is back.
  clock_jumped_forward,   ///< By more than forward_tolerance: ids keep to the old time line.
  clock_skewed,           ///< More than max_skew from the store's clock.
  worker_lost,            ///< Another process holds a worker number that this one held.
  store_regressed,        ///< The store forgot a write that it had acknowledged.
  renewal_overdue,        ///< Half the window is gone without a renewal.
  store_changed,          ///< The store's address leads to another store than it did before.
  store_split,            ///< Others who use the same address may be reaching a second store.
  invariant_broken,       ///< firn found its own state impossible, and has stopped issuing.
  store_in_doubt,  ///< The store may have forgotten writes, and sequences wait or need an operator.
  store_filling,   ///< The store is near its quota, beyond which it refuses writes.
  pool_filling,    ///< Few worker numbers are free. Only a server raises it.
};

inline constexpr std::array all_alarms = {
    Alarm::clock_moved_backwards, Alarm::clock_jumped_forward, Alarm::clock_skewed,
    Alarm::worker_lost,           Alarm::store_regressed,      Alarm::renewal_overdue,
    Alarm::store_changed,         Alarm::store_split,          Alarm::invariant_broken,
    Alarm::store_in_doubt,        Alarm::store_filling,        Alarm::pool_filling};

enum class Severity { debug, info, warning, error };

FIRN_API std::string_view to_string(Alarm alarm) noexcept;
FIRN_API std::string_view to_string(Severity severity) noexcept;

/// A log line, which may also raise or clear an alarm.
struct Event {
  Severity severity = Severity::info;
  std::string message;
  std::optional<Alarm> alarm;
  bool raised = false;  ///< With `alarm`: true when it starts, false when it clears.
};

/// Called on a thread of its own, one event at a time for each source, so it may block or use firn
/// without holding up an id. Up to 1,024 events wait for it; beyond that log lines are dropped
/// before alarms, and a warning says how many. Closing waits for it, but not for a call that has
/// lasted 2 s, and no call starts once its source has been destroyed.
using EventHandler = std::function<void(const Event&)>;

}  // namespace firn
