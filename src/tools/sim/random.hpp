#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "lib/platform/clock.hpp"

namespace firn::sim {

/// SplitMix64's finaliser.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Chance in integers alone: the standard distributions differ between libraries. Never draw twice
/// in one expression, since compilers differ in the order of evaluation.
class Random {
 public:
  /// Separate streams let every scheme meet the same faults and load.
  enum class Stream : std::uint64_t { plan = 1, load, world };

  Random(std::uint64_t seed, Stream stream)
      : state_(scramble(scramble(seed) + static_cast<std::uint64_t>(stream))) {}

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }
  std::uint64_t below(std::uint64_t limit) { return next() % limit; }
  bool percent(std::uint64_t chance) { return below(100) < chance; }

  Duration between(Duration least, Duration most) {
    return least + Duration(below((most - least).count() + 1));
  }
  /// Each doubling from `least` to `most` is as likely as any other.
  Duration scale_between(Duration least, Duration most) {
    std::uint64_t doublings = 0;
    while (least * (std::int64_t{2} << doublings) <= most) ++doublings;
    const Duration low = least * (std::int64_t{1} << below(doublings + 1));
    return between(low, std::min(2 * low, most));
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace firn::sim
