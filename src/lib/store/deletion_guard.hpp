#pragma once

#include <firn/store.hpp>

namespace firn {

/// A Store derives from this too if it can tell a deleted record from one that was never written,
/// and refuses to read it. `firn recover` ends that refusal.
class DeletionGuard {
 public:
  /// While this is on, deleted records read as missing, through this Store alone.
  virtual void set_recovering(bool recovering) = 0;
  /// From now on, those deleted so far read as missing to everybody.
  virtual Result<void> accept_deletions(Deadline deadline) = 0;

 protected:
  ~DeletionGuard() = default;
};

}  // namespace firn
