#pragma once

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

  /// As Store::swap for each in turn. After an Error, the outcome of every one is unknown.
  virtual Result<std::vector<Swap>> swap_all(std::span<const Change> changes,
                                             Deadline deadline) = 0;

 protected:
  ~GroupCommit() = default;
};

}  // namespace firn
