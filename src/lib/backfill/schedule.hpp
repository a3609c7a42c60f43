// Which position each row gets. Pure arithmetic: worker numbers come later.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "lib/id/geometry.hpp"

namespace firn {

/// Fails unless an old row can have an id with this time.
Result<void> check_backfill_time(const Layout& layout, Timestamp time, Timestamp now);

/// The positions [start, ceiling) that one worker number must grant.
struct BackfillWindow {
  Position start = 0;
  Position ceiling = 0;
};

class BackfillSchedule {
 public:
  /// The times have passed check_backfill_time(), and outlive the schedule.
  BackfillSchedule(const Layout& layout, std::span<const Timestamp> times, bool spread);

  /// One, and more where a tick has more rows than its sequence holds. Each lies within the ticks
  /// of the one before.
  const std::vector<BackfillWindow>& windows() const { return windows_; }

  /// The rows' ids, given a worker number for each window. They rise with the time, and rows of
  /// the same time keep their order.
  std::vector<Id> ids(std::span<const std::uint64_t> workers) const;

 private:
  /// Calls visit(window, first position, count) for the rows in order of time.
  template <typename Visit>
  void for_each_run(Visit visit) const;

  Geometry geometry_;
  std::span<const Timestamp> times_;
  bool spread_;
  /// Rows by time.
  std::vector<std::size_t> order_;
  std::vector<BackfillWindow> windows_;
};

}  // namespace firn
