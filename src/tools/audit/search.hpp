#pragma once

#include <cstddef>
#include <functional>

#include "tools/audit/collection.hpp"
#include "tools/audit/report.hpp"

namespace firn::audit {

/// Counts the collection's ids, duplicates and rounded whole numbers into `report`, which has its
/// layout and files already, and lists the first `limit` of each. `progress` may be empty.
void search(Collection& collection, std::size_t limit, const std::function<void(double)>& progress,
            Report& report);

}  // namespace firn::audit
