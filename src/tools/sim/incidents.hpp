#pragma once

#include "tools/sim/world.hpp"

namespace firn::sim {

void inflict(World& world, const Incident& incident);

/// Ends every fault: clocks and settings are put right, and the network is whole again.
void heal(World& world);

}  // namespace firn::sim
