#pragma once

#include <string>

#include "server/node/snapshot.hpp"

namespace firn::server {

/// In Prometheus's text format.
std::string metrics_text(const Snapshot& snapshot);

}  // namespace firn::server
