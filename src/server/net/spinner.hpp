#pragma once

#include <algorithm>
#include <chrono>

namespace firn::server {

/// Decides whether a loop that has run out of work looks for more before it sleeps. Under heavy
/// load the next request is microseconds away, and waking a core costs more than that. Each look
/// in vain doubles the number of sleeps before the next, so a quiet server spends almost nothing.
class Spinner {
 public:
  /// Calls `try_work` for a moment or not at all; true as soon as it has found some.
  template <typename TryWork>
  bool spin(const TryWork& try_work) {
    if (sleeps_left_ > 0) {
      --sleeps_left_;
      return false;
    }
    const auto end = std::chrono::steady_clock::now() + longest_spin;
    do {
      if (try_work()) {
        penalty_ /= 2;
        return true;
      }
    } while (std::chrono::steady_clock::now() < end);
    sleeps_left_ = penalty_;
    penalty_ = std::min(2 * penalty_ + 1, most_sleeps);
    return false;
  }

 private:
  static constexpr std::chrono::microseconds longest_spin{50};
  static constexpr unsigned most_sleeps = 255;

  unsigned penalty_ = 0;
  unsigned sleeps_left_ = 0;
};

}  // namespace firn::server
