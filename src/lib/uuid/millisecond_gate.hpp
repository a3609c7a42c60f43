#pragma once

#include <chrono>
#include <cstdint>

#include "lib/platform/clock.hpp"

namespace firn {

/// One thread's Unix milliseconds. Reading the wall clock costs more than the rest of a UUID, so it
/// is read only when the cheaper counter says that the millisecond may be over.
class MillisecondGate {
 public:
  /// `Clock` has counter(), counts_in(Duration) and wall(), as SystemClock does.
  template <typename Clock>
  std::int64_t now(const Clock& clock) {
    // Unsigned, so a counter that has gone back also shuts the gate.
    const std::uint64_t counter = clock.counter();
    if (counter - opened_at_ >= span_) [[unlikely]] {
      const WallTime wall = clock.wall();
      time_ = to_timestamp(wall);
      opened_at_ = counter;
      span_ = clock.counts_in(time_ + std::chrono::milliseconds(1) - wall);
    }
    return time_.time_since_epoch().count();
  }

 private:
  Timestamp time_;
  std::uint64_t opened_at_ = 0;
  std::uint64_t span_ = 0;
};

}  // namespace firn
