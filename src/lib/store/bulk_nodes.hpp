#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store.hpp>

namespace firn {

/// The arguments of one NodeTree::hold().
struct NodeWish {
  std::string_view path;
  std::string_view data;
  std::string_view owner;
};

/// For each wish, what NodeTree::hold() gives: nothing, or the data of somebody else's node.
using NodeRivals = std::vector<std::optional<std::string>>;

/// A NodeTree that can do with fewer requests what a crowd of starters asks of it.
class BulkNodes {
 public:
  /// The most wishes that hold_all() takes. They must all be met within one deadline.
  static constexpr std::size_t largest_group = 64;

  /// As NodeTree::children(), without a request for each child's data.
  virtual Result<std::vector<std::string>> child_names(std::string_view path,
                                                       Deadline deadline) = 0;
  /// As NodeTree::hold() for each, at the same time.
  virtual Result<NodeRivals> hold_all(std::span<const NodeWish> wishes, Deadline deadline) = 0;

 protected:
  ~BulkNodes() = default;
};

}  // namespace firn
