#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include <firn/sequence.hpp>

namespace firn {

/// A date in the sequence's time zone.
using Day = std::chrono::local_days;

/// The first day of the day, month or year that a counter belongs to. Day{} without a restart.
using Period = Day;

/// The numbers [first, end).
struct Block {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - first; }
  friend bool operator==(const Block&, const Block&) = default;
};

/// Counts of numbers stop here, so that a sum of two never overflows.
inline constexpr std::uint64_t add_counts(std::uint64_t a, std::uint64_t b) {
  return std::min(a + b, max_sequence_number);
}

}  // namespace firn
