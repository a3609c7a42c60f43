#pragma once

#include <string>
#include <vector>

#include "server/http/report.hpp"

namespace firn::server {

/// In Prometheus's text format.
std::string metrics_text(const NodeReport& node, const std::vector<NamespaceReport>& spaces);

}  // namespace firn::server
