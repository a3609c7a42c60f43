// A restored store has forgotten blocks that processes still hold. Two rules keep it from granting
// them again. A holder issues only while it has lately seen its record, and lifts a record that has
// fallen behind. And after a recovery nobody is granted a block until every holder has either
// lifted the record or stopped.
#pragma once

#include <optional>
#include <string>

#include <firn/options.hpp>

#include "lib/driver/machine.hpp"
#include "lib/registry/recovery_record.hpp"
#include "lib/sequence/record/record.hpp"

namespace firn {

/// In this time every holder that can reach the store looks at its record, and lifts it.
Duration time_to_lift(const SequenceOptions& options);
/// How long a holder goes on issuing after it has last seen its record.
Duration time_trusted(const SequenceOptions& options);
/// How long after a recovery no block is granted.
Duration recovery_hold(const Options& options);

/// Finds out when the hold on one sequence ends. It goes by the store's clock where there is one,
/// so that a host with a wrong clock neither ends a hold early nor makes it last.
class HoldOff {
 public:
  explicit HoldOff(Duration time_to_lift) : time_to_lift_(time_to_lift) {}

  /// Call it for each record that is read: what was learnt before may be from an earlier recovery.
  void start_over(bool held);
  /// What must be asked before end_of_hold() can be told.
  std::optional<Request> next_request(Now now, const SequenceRecord& record,
                                      const RandomSource& random);
  Result<void> receive(Now now, const Reply& reply);

  /// The hold to write into the record, if any is left. A holder that lifts the record makes the
  /// hold long enough for the others, since one of them may know a higher ceiling.
  std::optional<Timestamp> end_of_hold(Now now, const SequenceRecord& record, bool lifting) const;
  /// Zero unless the record is known to be held for some time yet.
  Duration time_left(Now now, const SequenceRecord& record) const;

 private:
  WallTime time(Now now) const;
  Timestamp after_lifts(Now now) const;

  Duration time_to_lift_;
  Request::Kind asked_ = Request::Kind::now;

  /// When the store told its time, if it has one.
  std::optional<BootTime> clock_read_at_;
  std::optional<StoreTime> store_time_;

  /// Empty until it has been read. A store that was never recovered has no hold and no value.
  std::optional<RecoveryRecord> recovery_;
  std::optional<std::string> recovery_value_;
  RecoveryRecord attempt_;
};

}  // namespace firn
