// What Namespace's methods do; include/firn/namespace.hpp describes each.
#pragma once

#include <firn/namespace.hpp>

#include "lib/registry/registry.hpp"

namespace firn::admin {

Result<PoolInfo> describe_pool(const Registry& registry);
Result<Timestamp> retire(const Registry& registry, std::uint64_t number);
Result<void> assign(const Registry& registry, const WorkerSet& numbers);
Result<Timestamp> fence(const Registry& registry, Id above);

}  // namespace firn::admin
