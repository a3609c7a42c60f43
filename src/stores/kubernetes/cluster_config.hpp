#pragma once

#include <string>

#include "stores/net/network_config.hpp"

namespace firn::kubernetes {

/// From the URL, the settings and the service account. `url.path` is the Kubernetes namespace, and
/// `url.password` the bearer token, if there is one.
Result<NetworkConfig> cluster_config(StoreConfig config);

}  // namespace firn::kubernetes
