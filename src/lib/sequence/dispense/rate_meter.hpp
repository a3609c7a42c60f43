#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>

#include "lib/platform/clock.hpp"

namespace firn {

/// Numbers a second, averaged over about the last ten seconds.
class RateMeter {
 public:
  /// `count` numbers were used since the call before.
  void add(BootTime now, std::uint64_t count) {
    if (!last_ && count == 0) return;
    const double spans = std::chrono::duration<double>(now - last_.value_or(now)).count() / span;
    const double share = -std::expm1(-spans);
    const double spread = spans > 0 ? share / spans : 1;
    sum_ = sum_ * (1 - share) + static_cast<double>(count) / span * spread;
    weight_ = weight_ * (1 - share) + share;
    last_ = now;
  }

  bool started() const { return last_.has_value(); }
  double per_second() const { return sum_ / std::max(weight_, least_weight); }

 private:
  static constexpr double span = 10;
  /// The first calls count as spread over five seconds: two in a microsecond are not a high rate.
  static constexpr double least_weight = 0.4;

  std::optional<BootTime> last_;
  double sum_ = 0;
  double weight_ = 0;
};

}  // namespace firn
