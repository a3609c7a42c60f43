#include "lib/store/foreign_workers.hpp"

#include <fmt/core.h>

#include <vector>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

// A tree that this client may not read is not one that it has been asked to share.
Result<std::vector<NodeTree::Node>> readable_children(NodeTree& tree, std::string_view path,
                                                      Deadline deadline) {
  auto children = tree.children(path, deadline);
  if (!children && !children.error().retry_after()) return std::vector<NodeTree::Node>();
  return children;
}

Result<void> add_numbered_nodes(NodeTree& tree, const std::string& directory, const char* system,
                                Deadline deadline, ForeignWorkers& workers) {
  const auto nodes = FIRN_TRY(readable_children(tree, directory, deadline));
  for (const NodeTree::Node& node : nodes) {
    // Without a dash, the whole name.
    const auto number = parse_unsigned(node.name.substr(node.name.rfind('-') + 1));
    if (number) workers[*number] = fmt::format("{} at {}/{}", system, directory, node.name);
  }
  return {};
}

}  // namespace

std::string classic_node_path(std::uint64_t number) {
  return fmt::format("/snowflake/{}/{}", number / 32, number % 32);
}

Result<ForeignWorkers> find_foreign_workers(NodeTree& tree, Deadline deadline) {
  ForeignWorkers workers;
  FIRN_TRY(add_numbered_nodes(tree, "/snowflake-servers", "Snowflake", deadline, workers));
  const auto names = FIRN_TRY(readable_children(tree, "/snowflake", deadline));
  for (const NodeTree::Node& name : names) {
    const bool is_datacenter = parse_unsigned(name.name).value_or(32) < 32;
    if (is_datacenter) continue;
    const std::string directory = fmt::format("/snowflake/{}/forever", name.name);
    FIRN_TRY(add_numbered_nodes(tree, directory, "Leaf", deadline, workers));
  }
  return workers;
}

Result<std::optional<std::string>> hold_classic_node(NodeTree& tree, std::string_view path,
                                                     std::string_view data, std::string_view owner,
                                                     Deadline deadline) {
  const auto foreign = FIRN_TRY(find_foreign_workers(tree, deadline));
  for (const auto& [number, holder] : foreign) {
    if (classic_node_path(number) != path) continue;
    FIRN_TRY(tree.drop(path, owner, deadline));
    return std::optional(holder);
  }
  return tree.hold(path, data, owner, deadline);
}

}  // namespace firn
