// What Namespace's methods do; include/firn/namespace.hpp describes each.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <firn/namespace.hpp>

#include "lib/registry/registry.hpp"

namespace firn::admin {

Result<PoolInfo> describe_pool(const Registry& registry);
Result<Timestamp> retire(const Registry& registry, std::uint64_t number);
Result<void> assign(const Registry& registry, const WorkerSet& numbers);
/// Of this one namespace's ids.
Result<Timestamp> fence(const Registry& registry, std::optional<Id> above);

/// How far ahead of now any generator's window can reach.
std::chrono::milliseconds window_margin(const Options& options, const WorkerTable& workers);
/// Sorted.
Result<std::vector<std::string>> namespace_names(const Registry& registry);
Result<Recovery> recover_namespaces(const Registry& registry,
                                    const std::vector<std::string>& names);

}  // namespace firn::admin
