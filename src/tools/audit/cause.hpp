#pragma once

#include <string_view>

#include "tools/audit/report.hpp"

namespace firn::audit {

/// A guess from where the copies lie and from which workers have duplicates. `report` needs its
/// counts, but not its causes.
Cause likely_cause(const Duplicate& duplicate, const Report& report);

/// "shared_worker"
std::string_view to_string(Cause cause);
std::string_view explain(Cause cause);

}  // namespace firn::audit
