#pragma once

#include <optional>
#include <string>

#include <firn/options.hpp>

namespace firn {

/// A note in the state directory of the time that this host last saw, which catches a clock that
/// went back across a restart. It is a courtesy, never needed for uniqueness: failures are ignored.
class TimeLastSeen {
 public:
  /// Does nothing without a state directory, or with the embedded store, whose records say more.
  explicit TimeLastSeen(const Options& options);

  std::optional<Timestamp> read() const;
  /// Skips a time within a second of the last one written. One thread at a time.
  void write(Timestamp time);

 private:
  std::string path_;
  Timestamp written_;
};

}  // namespace firn
