#include <fmt/core.h>

#include <algorithm>

#include <firn/workers.hpp>

#include "lib/text/strings.hpp"

namespace firn {

WorkerSet::WorkerSet(std::vector<Range> ranges) {
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.first < b.first; });
  for (const Range& range : ranges) {
    if (range.first > range.last) continue;
    if (!ranges_.empty() && (range.first == 0 || range.first - 1 <= ranges_.back().last)) {
      ranges_.back().last = std::max(ranges_.back().last, range.last);
    } else {
      ranges_.push_back(range);
    }
  }
}

Result<WorkerSet> WorkerSet::parse(std::string_view text) {
  std::vector<Range> ranges;
  for (std::string_view piece : split(text, ',')) {
    const std::vector<std::string_view> ends = split(piece, '-');
    const auto first = parse_unsigned(trim(ends.front()));
    const auto last = parse_unsigned(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *first > *last) {
      return invalid(quote(text) + " is not a set of worker numbers, such as 16-31 or 0-3,8");
    }
    ranges.push_back({*first, *last});
  }
  return WorkerSet(std::move(ranges));
}

std::string WorkerSet::to_string() const {
  std::string text;
  for (const Range& range : ranges_) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", range.first);
    if (range.last != range.first) text += fmt::format("-{}", range.last);
  }
  return text;
}

std::uint64_t WorkerSet::size() const noexcept {
  std::uint64_t count = 0;
  for (const Range& range : ranges_) count += range.last - range.first + 1;
  return count;
}

bool WorkerSet::contains(std::uint64_t number) const noexcept {
  return std::any_of(ranges_.begin(), ranges_.end(),
                     [&](Range range) { return range.first <= number && number <= range.last; });
}

WorkerSet WorkerSet::intersection(const WorkerSet& other) const {
  std::vector<Range> shared;
  for (const Range& a : ranges_) {
    for (const Range& b : other.ranges_) {
      shared.push_back({std::max(a.first, b.first), std::min(a.last, b.last)});
    }
  }
  return WorkerSet(std::move(shared));
}

}  // namespace firn
