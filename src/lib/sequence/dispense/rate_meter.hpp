#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>

#include "lib/platform/clock.hpp"

namespace firn {

/// Numbers a second, averaged over about the last `span`.
class RateMeter {
 public:
  using Seconds = std::chrono::duration<double>;

  /// The first calls count as spread over `least`: two in a microsecond are not a high rate.
  RateMeter(Seconds span, Seconds least) : span_(span), least_weight_(least / span) {}

  /// `count` numbers were used since the call before.
  void add(BootTime now, std::uint64_t count) {
    if (!last_ && count == 0) return;
    const double spans = Seconds(now - last_.value_or(now)) / span_;
    const double share = -std::expm1(-spans);
    const double spread = spans > 0 ? share / spans : 1;
    sum_ = sum_ * (1 - share) + static_cast<double>(count) / span_.count() * spread;
    weight_ = weight_ * (1 - share) + share;
    last_ = now;
  }

  bool started() const { return last_.has_value(); }
  double per_second() const { return sum_ / std::max(weight_, least_weight_); }

 private:
  Seconds span_;
  double least_weight_;
  std::optional<BootTime> last_;
  double sum_ = 0;
  double weight_ = 0;
};

}  // namespace firn
