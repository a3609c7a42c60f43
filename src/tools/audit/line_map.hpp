#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

namespace firn::audit {

/// The line of each id of a list: in next to no memory where the ids are evenly spaced, and in
/// about a byte each where they are not.
class LineMap {
 public:
  /// Lines never fall.
  void add(std::uint64_t line) {
    pending_.push_back(line);
    if (pending_.size() == group_size) pack();
  }

  /// Of the `ordinal`-th id, from 0.
  std::uint64_t line_of(std::uint64_t ordinal) const;

 private:
  static constexpr std::size_t group_size = 1024;

  struct Group {
    std::uint64_t first_line = 0;
    bool even = false;
    /// The step from line to line if even, else where the steps begin in `steps_`.
    std::uint64_t step_or_offset = 0;
  };

  void pack();

  std::vector<Group> groups_;
  /// Seven bits a byte, low ones first; the top bit says that more follow.
  std::deque<std::uint8_t> steps_;
  std::vector<std::uint64_t> pending_;
};

}  // namespace firn::audit
