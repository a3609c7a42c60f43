#include "tools/audit/line_map.hpp"

namespace firn::audit {

void LineMap::pack() {
  const std::uint64_t* const lines = pending_.data();
  const std::uint64_t first_step = lines[1] - lines[0];
  bool even = true;
  for (std::size_t i = 2; i < group_size && even; ++i) even = lines[i] - lines[i - 1] == first_step;

  groups_.push_back({lines[0], even, even ? first_step : steps_.size()});
  for (std::size_t i = 1; i < group_size && !even; ++i) {
    std::uint64_t step = lines[i] - lines[i - 1];
    for (; step >= 0x80; step >>= 7) steps_.push_back(static_cast<std::uint8_t>(step | 0x80));
    steps_.push_back(static_cast<std::uint8_t>(step));
  }
  pending_.clear();
}

std::uint64_t LineMap::line_of(std::uint64_t ordinal) const {
  const std::uint64_t within = ordinal % group_size;
  if (ordinal / group_size == groups_.size()) return pending_[within];
  const Group& group = groups_[ordinal / group_size];
  if (group.even) return group.first_line + within * group.step_or_offset;

  std::uint64_t line = group.first_line;
  auto byte = steps_.begin() + static_cast<std::ptrdiff_t>(group.step_or_offset);
  for (std::uint64_t i = 0; i < within; ++i) {
    int shift = 0;
    do {
      line += (*byte & std::uint64_t{0x7f}) << shift;
      shift += 7;
    } while (*byte++ >= 0x80);
  }
  return line;
}

}  // namespace firn::audit
