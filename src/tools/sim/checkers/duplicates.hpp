#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

namespace firn::sim {

/// Every id of a run, kept as ranges. It knows nothing of workers, windows or layouts.
class SeenIds {
 public:
  struct Repeats {
    std::uint64_t count = 0;
    std::uint64_t lowest = 0;
  };

  /// Adds `count` ids that are `step` apart, and gives those that it had already.
  Repeats add(std::uint64_t first, std::uint64_t count, std::uint64_t step) {
    const std::uint64_t residue = first % step;
    const std::uint64_t from = first / step;
    const std::uint64_t to = from + count;
    std::uint64_t joined_from = from;
    std::uint64_t joined_to = to;
    Repeats repeats;

    auto range = ranges_.lower_bound({residue, from});
    while (range != ranges_.end() && range->first.first == residue && range->second <= to) {
      const std::uint64_t overlap_from = std::max(from, range->second);
      if (repeats.count == 0) repeats.lowest = overlap_from * step + residue;
      repeats.count += std::min(to, range->first.second) - overlap_from;
      joined_from = std::min(joined_from, range->second);
      joined_to = std::max(joined_to, range->first.second);
      range = ranges_.erase(range);
    }
    ranges_.emplace_hint(range, std::pair(residue, joined_to), joined_from);
    return repeats;
  }

 private:
  /// (id % step, end) to start, where start and end count in steps.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> ranges_;
};

}  // namespace firn::sim
