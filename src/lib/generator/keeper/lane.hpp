#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "lib/generator/keeper/claim.hpp"
#include "lib/generator/keeper/invariants.hpp"

namespace firn {

/// One claim, and the part of its window that is safe even if the store has been restored.
///
/// Once a window has run out, somebody else may claim the number. If a restore then wipes that
/// claim out, this one's next swap wins as if nothing had happened, and its window grows over ids
/// that the other has issued. The fence of `firn recover` lies above those. So what a late swap
/// grants is used only once the fence has been read after it, and only above the fence.
class Lane {
 public:
  /// A record is written at least this often, so that a restore is noticed and undone in time.
  static constexpr std::chrono::seconds longest_silence{10};

  Lane(KeeperContext& context, Invariants& invariants, Claim claim);

  const Claim& claim() const { return claim_; }
  std::optional<Request> next_request();
  /// Turns a record that does not decode into an error.
  Claim::Outcome on_reply(Reply& reply);
  /// I3: call only once no thread can issue.
  void release(std::uint64_t last_id);

  bool needs_fence() const { return needs_fence_; }
  /// The fence as read after this lane's latest swap.
  void on_fence(std::uint64_t tick);
  /// When the fence that holds this lane back ends, if one does.
  std::optional<WallTime> fenced_until() const;
  /// What ids may come from.
  const std::optional<Window>& window();

 private:
  bool swap_was_late() const;

  KeeperContext* context_;
  Invariants* invariants_;
  Claim claim_;
  Request asked_;
  /// What the latest swap tried to write.
  WorkerRecord attempt_;
  std::optional<Window> usable_;
  Position floor_ = 0;
  bool needs_fence_ = false;
  std::optional<Position> issued_end_;

  // Of the latest swap that won.
  Now confirmed_;
  Duration reserve_;
  Position acknowledged_ = 0;
};

}  // namespace firn
