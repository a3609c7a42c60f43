#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <firn/store.hpp>

#include "lib/driver/store_address.hpp"
#include "lib/store/store_identity.hpp"

namespace firn {

/// Checks, along with a connection's other calls, that its address still leads to the same store.
/// Another store is an alarm; with a pinned identity it is also refused. Not thread-safe.
class IdentityWatch {
 public:
  /// A call brings a new look at the identity if the last one is older than this.
  static constexpr std::chrono::seconds freshness{1};

  explicit IdentityWatch(const StoreAddress& address);

  /// After an Error the call must not be made. Only a pinned identity is looked at first.
  Result<void> before_call(Store& store, bool writes, Deadline deadline);
  /// For a call that the store has answered. After an Error, which needs a pin, a write grants
  /// nothing (I1): it may have reached another store. At a write, a store without an identity gains
  /// one; a process that only reads leaves nothing behind, in the store or the state directory.
  Result<void> after_call(Store& store, bool wrote, Deadline deadline);
  /// The next call may reconnect, and so reach another server.
  void after_failure() { looked_at_.reset(); }

  /// Empty if the store has none, or has not answered.
  const std::string& id() const { return id_; }
  /// The message of `store_changed`, while that holds.
  const std::optional<std::string>& change() const { return change_; }

 private:
  bool pinned() const { return !pinned_id_.empty(); }
  bool is_fresh() const;
  Result<void> look(Store& store, bool may_create, Deadline deadline);
  void judge(const std::optional<std::string>& value);
  std::string describe_change() const;

  const std::string url_;
  const std::string pinned_id_;
  const IdentityNote note_;
  std::optional<std::string> noted_id_;
  std::string expected_id_;
  std::string id_;
  std::optional<std::string> change_;
  std::optional<Deadline> looked_at_;
  bool may_lack_identity_ = true;
};

}  // namespace firn
