#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <firn/result.hpp>

#include "lib/platform/clock.hpp"

namespace firn {

/// Keeps unknown names from flooding the store, and remembers none of them. A few a second are
/// looked up one by one; past that, one listing a second of the names that do exist answers for all
/// the others. No I/O, clocks or locks.
class LookupGate {
 public:
  using Names = std::set<std::string, std::less<>>;

  /// Whether a look-up may go straight to the store; spend() when it does.
  bool has_credit(BootTime now) const;
  void spend(BootTime now);
  /// The look-up found a sequence, which will not be looked up again.
  void refund();

  bool has_fresh_listing(BootTime now) const;
  void set_listing(BootTime now, Result<Names> names);
  /// By the latest listing, of which there must be one: the refusal, or none if the name is in it.
  std::optional<Error> refusal(std::string_view name) const;

 private:
  /// When all the look-ups so far will have been paid for.
  BootTime paid_at_;
  BootTime listed_at_;
  std::optional<Result<Names>> listing_;
};

}  // namespace firn
