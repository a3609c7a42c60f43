#include "stores/zookeeper/node_tree.hpp"

#include "lib/platform/try.hpp"
#include "stores/net/waiting.hpp"

namespace firn::zookeeper {

// One of this process's nodes that has no owner is left over from a drop() that failed.
bool SharedNodes::may_use(std::string_view path, std::string_view owner,
                          const NodeReply& node) const {
  const auto known = owners_.find(path);
  return client_.is_own_session(node.stat.ephemeralOwner) &&
         (known == owners_.end() || known->second == owner);
}

Result<void> SharedNodes::remove_version(std::string_view path, const NodeReply& node,
                                         Deadline deadline) {
  FIRN_TRY(client_.remove(path, node.stat.version, deadline));
  return {};
}

Result<std::optional<std::string>> SharedNodes::hold(std::string_view path, std::string_view data,
                                                     std::string_view owner, Deadline deadline) {
  do {
    auto node = FIRN_TRY(client_.get(path, deadline));
    if (node.code != ZNONODE) {
      if (!may_use(path, owner, node)) return std::move(node.text);
      if (client_.is_live_session(node.stat.ephemeralOwner) && node.text == data) {
        owners_[std::string(path)] = owner;
        return std::nullopt;
      }
      FIRN_TRY(remove_version(path, node, deadline));
    }
    owners_.erase(std::string(path));
    const auto made = FIRN_TRY(client_.create(path, data, ZOO_EPHEMERAL, deadline));
    if (made.code == ZOK) {
      owners_.emplace(path, owner);
      return std::nullopt;
    }
  } while (!has_passed(deadline));
  return client_.failure(ZOPERATIONTIMEOUT, path);
}

Result<void> SharedNodes::drop(std::string_view path, std::string_view owner, Deadline deadline) {
  if (const auto known = owners_.find(path); known != owners_.end()) {
    if (known->second != owner) return {};
    owners_.erase(known);
  }
  const auto node = FIRN_TRY(client_.get(path, deadline));
  if (node.code != ZOK || !may_use(path, owner, node)) return {};
  return remove_version(path, node, deadline);
}

Result<std::vector<NodeTree::Node>> SharedNodes::children(std::string_view path,
                                                          Deadline deadline) {
  auto found = FIRN_TRY(client_.children(path, deadline));
  std::vector<Node> nodes;
  nodes.reserve(found.size());
  for (auto& [name, reply] : found) {
    nodes.push_back({std::move(name), std::move(reply.text), reply.stat.ephemeralOwner != 0});
  }
  return nodes;
}

Result<bool> SharedNodes::create(std::string_view path, std::string_view data, Deadline deadline) {
  const auto made = FIRN_TRY(client_.create(path, data, ZOO_PERSISTENT, deadline));
  return made.code == ZOK;
}

Result<std::string> SharedNodes::create_sequential(std::string_view prefix, std::string_view data,
                                                   Deadline deadline) {
  auto made = FIRN_TRY(client_.create(prefix, data, ZOO_PERSISTENT_SEQUENTIAL, deadline));
  if (made.code != ZOK) return client_.failure(made.code, prefix);
  return std::move(made.text);
}

Result<void> SharedNodes::remove(std::string_view path, std::string_view data, Deadline deadline) {
  const auto node = FIRN_TRY(client_.get(path, deadline));
  if (node.code != ZOK || node.stat.ephemeralOwner != 0 || node.text != data) return {};
  return remove_version(path, node, deadline);
}

}  // namespace firn::zookeeper
