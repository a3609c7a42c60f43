#include "lib/registry/number_order.hpp"

#include <algorithm>

namespace firn {
namespace {

constexpr std::uint64_t quarter_turn = std::uint64_t{1} << 62;
constexpr std::uint64_t most_near_start = 32;
/// Doubts start among this many numbers, however large the pool, so that records stay few.
constexpr std::uint64_t most_places = 512;

/// `share` / 2^64 of `count`.
std::uint64_t share_of(std::uint64_t count, std::uint64_t share) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{count} * share >> 64);
}

std::optional<std::uint64_t> any_of(const std::vector<std::uint64_t>& numbers,
                                    const RandomSource& random) {
  if (numbers.empty()) return std::nullopt;
  return numbers[share_of(numbers.size(), random())];
}

}  // namespace

std::uint64_t first_tick_after_doubt(const Pulse& pulse, const Geometry& geometry) {
  return std::min(geometry.tick_containing(pulse.doubt_ends()) + 1, geometry.tick_count());
}

NumberRing::NumberRing(const WorkerSet& pool, bool odd, std::uint64_t place) {
  for (const auto& [first, last] : pool.ranges()) {
    const std::uint64_t lowest = is_for_doubt(first) == odd ? first : first + 1;
    if (lowest > last) continue;
    ranges_.push_back({lowest, last - (last - lowest) % 2});
    size_ += (last - lowest) / 2 + 1;
  }
  start_ = share_of(size_, place);
}

NumberRing NumberRing::in_calm(const WorkerSet& pool, const Pulse& pulse) {
  return {pool, false, pulse.home};
}

NumberRing NumberRing::in_doubt(const WorkerSet& pool, const Pulse& pulse) {
  NumberRing ring(pool, true, pulse.home);
  ring.start_ += share_of(std::min(ring.size_, most_places), pulse.place);
  return ring;
}

NumberRing NumberRing::for_overflow(const WorkerSet& pool, const Pulse& pulse) {
  return {pool, false, pulse.home + quarter_turn};
}

std::vector<std::uint64_t> NumberRing::find(std::uint64_t from, std::uint64_t count,
                                            const Test& passes, std::size_t most) const {
  std::vector<std::uint64_t> found;
  if (size_ == 0) return found;
  std::size_t range = 0;
  std::uint64_t number = ranges_[0].first + 2 * ((start_ + from) % size_);
  for (; count > 0 && found.size() < most; --count, number += 2) {
    while (number > ranges_[range].last) {
      const std::uint64_t beyond = number - ranges_[range].last - 2;
      range = (range + 1) % ranges_.size();
      number = ranges_[range].first + beyond;
    }
    if (passes(number)) found.push_back(number);
  }
  return found;
}

std::optional<std::uint64_t> NumberRing::near_start(const Test& passes,
                                                    const RandomSource& random) const {
  const std::uint64_t few = std::clamp<std::uint64_t>(size_ / 4, 1, most_near_start);
  return any_of(find(0, size_, passes, few), random);
}

std::optional<std::uint64_t> NumberRing::anywhere(const Test& passes,
                                                  const RandomSource& random) const {
  return any_of(find(share_of(size_, random()), size_, passes, 1), random);
}

std::optional<std::uint64_t> choose_lasting_number(const WorkerSet& pool, const Pulse& pulse,
                                                   const NumberRing::Test& passes,
                                                   const RandomSource& random) {
  const NumberRing even = NumberRing::in_calm(pool, pulse);
  const std::uint64_t half = even.size() / 2;
  if (auto far = any_of(even.find(half, even.size() - half, passes, 8 * most_places), random)) {
    return far;
  }
  if (auto near = even.anywhere(passes, random)) return near;
  return NumberRing::in_doubt(pool, pulse).anywhere(passes, random);
}

}  // namespace firn
