#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "lib/generator/keeper/claim.hpp"
#include "lib/generator/keeper/invariants.hpp"

namespace firn {

/// A claim of this process's own, with the checks on all that it writes and is granted.
class Lane {
 public:
  /// A record is written at least this often, so that a twin or a loss is noticed in time.
  static constexpr std::chrono::seconds longest_silence{10};

  Lane(KeeperContext& context, Invariants& invariants, Claim claim);

  const Claim& claim() const { return claim_; }
  std::optional<Request> next_request();
  /// Turns a record that does not decode into an error.
  Claim::Outcome on_reply(Reply& reply);
  /// I3: call only once no thread can issue.
  void release(std::uint64_t last_id);

  bool check_overdue() { return claim_.check_overdue(); }
  void renew_now() { claim_.renew_now(); }
  /// Gives no window until a swap that is sent from now on has won, which only one twin's can (I8).
  void hold_until_renewed();
  /// What ids may come from.
  std::optional<Window> window() const { return held_ ? std::nullopt : claim_.window(); }

 private:
  KeeperContext* context_;
  Invariants* invariants_;
  Claim claim_;
  Request asked_;
  /// What the latest swap tried to write.
  WorkerRecord attempt_;
  bool held_ = false;
  std::optional<Position> issued_end_;

  // Of the latest swap that won.
  BootTime confirmed_;
  Position acknowledged_ = 0;
};

}  // namespace firn
