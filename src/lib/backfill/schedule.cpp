#include "lib/backfill/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "lib/text/strings.hpp"

namespace firn {

Result<void> check_backfill_time(const Layout& layout, Timestamp time, Timestamp now) {
  if (time < layout.epoch()) {
    return invalid(fmt::format("{} is before the layout's epoch, {}; such rows need an earlier one",
                               format_time(time), format_time(layout.epoch())));
  }
  if (time > now) {
    return invalid(fmt::format("{} is in the future (it is {}); a time without a zone is UTC",
                               format_time(time), format_time(now)));
  }
  if (time >= layout.end()) {
    return Error(ErrorCode::time_exhausted,
                 fmt::format("{} is after the layout's end, {}; such rows need another layout",
                             format_time(time), format_time(layout.end())));
  }
  return {};
}

template <typename Visit>
void BackfillSchedule::for_each_run(Visit visit) const {
  const std::uint64_t capacity = geometry_.max_sequence() + 1;
  const auto tick_of = [&](std::size_t rank) {
    return geometry_.tick_containing(times_[order_[rank]]);
  };
  for (std::size_t rank = 0; rank < order_.size();) {
    const std::uint64_t tick = tick_of(rank);
    for (std::size_t window = 0; rank < order_.size() && tick_of(rank) == tick; ++window) {
      std::uint64_t count = 1;
      while (count < capacity && rank + count < order_.size() && tick_of(rank + count) == tick) {
        ++count;
      }
      // As in a generator, the sequence carries on from tick to tick where that costs no room.
      const std::uint64_t sequence = spread_ ? std::min(rank % capacity, capacity - count) : 0;
      visit(window, geometry_.start_of(tick) + sequence, count);
      rank += count;
    }
  }
}

BackfillSchedule::BackfillSchedule(const Layout& layout, std::span<const Timestamp> times,
                                   bool spread)
    : geometry_(layout), times_(times), spread_(spread), order_(times.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::size_t row) { return std::pair(times[row], row); });

  for_each_run([&](std::size_t window, Position first, std::uint64_t count) {
    if (window == windows_.size()) {
      windows_.push_back({.start = geometry_.start_of(geometry_.tick_at(first))});
    }
    windows_[window].ceiling = first + count;
  });
}

std::vector<Id> BackfillSchedule::ids(std::span<const std::uint64_t> workers) const {
  std::vector<Id> rising;
  rising.reserve(order_.size());
  for_each_run([&](std::size_t window, Position first, std::uint64_t count) {
    for (Position position = first; position < first + count; ++position) {
      rising.emplace_back(geometry_.compose(position, workers[window]));
    }
  });
  // Time is the top field, so this moves ids only within their tick.
  if (workers.size() > 1) std::ranges::sort(rising);

  std::vector<Id> by_row(order_.size());
  for (std::size_t rank = 0; rank < order_.size(); ++rank) by_row[order_[rank]] = rising[rank];
  return by_row;
}

}  // namespace firn
