#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <firn/options.hpp>

#include "lib/driver/machine.hpp"
#include "lib/registry/records.hpp"

namespace firn {

/// `record`, for a namespace that the store lacks, behind the fence of a recovery that is still
/// under way. `recovery` is the value at recovery_key.
Result<NamespaceRecord> behind_recovery_fence(NamespaceRecord record,
                                              const std::optional<std::string>& recovery,
                                              WallTime now);

/// For the holder of a number, when the store may have been restored: finds the namespace's fence,
/// and puts its record back if the store has lost it. It does no I/O.
class NamespaceWatch {
 public:
  explicit NamespaceWatch(const Options& options);

  /// Starts over. `known` is the record as it was last seen.
  void look(NamespaceRecord known);
  void give_up() { stage_ = Stage::done; }
  bool done() const { return stage_ == Stage::done; }

  /// Needs !done(). Its reply, if the store gave one, must go to on_reply().
  Request next_request() const;
  Result<void> on_reply(const Reply& reply, WallTime now);
  /// Once done().
  std::uint64_t fence_tick() const { return record_.fence_tick; }

 private:
  enum class Stage { read_namespace, read_recovery, put_back, done };

  std::string key_;
  bool may_create_;
  Stage stage_ = Stage::done;
  NamespaceRecord record_;
};

}  // namespace firn
