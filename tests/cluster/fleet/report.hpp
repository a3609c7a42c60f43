#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace firn::test {

/// What a fleet takes: ids, and the numbers of one sequence of each kind. Only clones take UUIDs.
enum class Series : std::uint64_t { ids, plain, strict, serial, uuids };

inline constexpr std::array all_sequences = {Series::plain, Series::strict, Series::serial};
inline constexpr std::array all_series = {Series::ids, Series::plain, Series::strict,
                                          Series::serial};

/// For a sequence, this is also its name in the store.
inline const char* name_of(Series series) {
  constexpr std::array names = {"ids", "plain", "strict", "serial", "uuids"};
  return names.at(static_cast<std::size_t>(series));
}

/// Digits only, so that a serial number's whole text is checked as one number.
inline constexpr const char* serial_pattern = "{yyyy}{n:12}";
inline constexpr std::uint64_t serial_counter_span = 1'000'000'000'000;

/// Consecutive values that one call gave. A process appends these to a file, as they are.
struct Report {
  Series series = Series::ids;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  /// When the call began and returned, on the monotonic clock that all processes share.
  std::int64_t began = 0;
  std::int64_t ended = 0;
};

inline std::int64_t monotonic_now() {
  return std::chrono::steady_clock::now().time_since_epoch().count();
}

}  // namespace firn::test
