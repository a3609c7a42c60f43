#pragma once

#include <functional>
#include <string>

#include "stores/net/network_config.hpp"

namespace firn {

/// Whether the server at this address belongs to another cluster than the one in use. False too if
/// it does not say by the deadline.
using IsOtherCluster = std::function<bool(const Endpoint&, const std::string& address, Deadline)>;

/// Refuses a URL whose hosts are not one cluster: all would go well until the first of them is
/// down, and then ids would repeat. Asks every address but the one in use, each only briefly.
Result<void> check_one_cluster(const NetworkConfig& config, const Endpoint& address_in_use,
                               const IsOtherCluster& is_other_cluster, Deadline deadline);

}  // namespace firn
