#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <firn/store.hpp>

namespace firn {

/// "/snowflake/{datacenter}/{worker}": a number's node in the classic pool.
std::string classic_node_path(std::uint64_t number);

/// By worker number: who holds it, in words.
using ForeignWorkers = std::map<std::uint64_t, std::string>;

/// The numbers that Leaf (/snowflake/NAME/forever/IP:PORT-0000000007) and Twitter's own Snowflake
/// (/snowflake-servers/7) hold on ZooKeeper. Neither looks at the classic pool's nodes.
Result<ForeignWorkers> find_foreign_workers(NodeTree& tree, Deadline deadline);

/// NodeTree::hold() for /snowflake/{datacenter}/{worker}, which also gives way to those.
Result<std::optional<std::string>> hold_classic_node(NodeTree& tree, std::string_view path,
                                                     std::string_view data, std::string_view owner,
                                                     Deadline deadline);

}  // namespace firn
