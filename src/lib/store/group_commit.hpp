#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store.hpp>

namespace firn {

/// A store that can make many swaps durable for the price of one.
class GroupCommit {
 public:
  struct Change {
    std::string_view key;
    const std::optional<std::string>& expected;
    std::string_view desired;
  };

  using Outcomes = std::vector<Result<Swap>>;

  /// The most changes that swap_all() takes.
  virtual std::size_t largest_group() const = 0;
  /// As Store::swap for each, at the same time. A change that the store refuses fails alone. After
  /// an Error for the whole, the outcome of every one is unknown.
  virtual Result<Outcomes> swap_all(std::span<const Change> changes, Deadline deadline) = 0;

 protected:
  ~GroupCommit() = default;
};

/// A store that can do so for two swaps of which the second depends on the first.
class ChainedCommit {
 public:
  /// `lost` if either is. The second is not tried unless the first wins.
  virtual Result<Swap> swap_in_turn(const GroupCommit::Change& first,
                                    const GroupCommit::Change& second, Deadline deadline) = 0;

 protected:
  ~ChainedCommit() = default;
};

}  // namespace firn
