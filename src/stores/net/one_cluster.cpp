#include "stores/net/one_cluster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stores/net/hosts.hpp"
#include "stores/net/waiting.hpp"

namespace firn {

Result<void> check_one_cluster(const NetworkConfig& config, const Endpoint& address_in_use,
                               const IsOtherCluster& is_other_cluster, Deadline deadline) {
  // Most of the time stays for the call that is waiting.
  const Deadline end = first_share(deadline, 4);
  const auto briefly = [&] {
    return std::min(end, Deadline::clock::now() + std::chrono::milliseconds(250));
  };
  for (const Endpoint& endpoint : config.url.endpoints) {
    const auto addresses = resolve(endpoint.host, briefly());
    if (!addresses) continue;
    for (const std::string& address : *addresses) {
      const std::string other = Endpoint{address, endpoint.port}.to_string();
      if (other == address_in_use.to_string() || has_passed(end)) continue;
      if (!is_other_cluster(endpoint, address, briefly())) continue;
      return lasting_failure(fmt::format(
          "the {} servers at {} and {} are not one cluster, so ids would repeat after a fail-over: "
          "name only the cluster that holds firn's records",
          config.product, address_in_use.to_string(), other));
    }
  }
  return {};
}

}  // namespace firn
