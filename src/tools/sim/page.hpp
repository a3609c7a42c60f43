#pragma once

#include <string>

#include "tools/sim/simulation.hpp"

namespace firn::sim {

/// More do not fit the diagram.
inline constexpr std::size_t most_nodes_on_page = 8;

/// A self-contained page with a run of every scheme in every scenario, from the setup's seed. It
/// opens on the setup's scheme and scenario.
std::string make_page(const Setup& setup);

}  // namespace firn::sim
