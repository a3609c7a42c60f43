#pragma once

#include "tools/sim/world.hpp"

namespace firn::sim {

void back_up(World& world);
/// Takes the store back to its backup, or to nothing. Nobody tells the nodes.
void lose_writes(World& world, Fault how);
/// From now on an operator advances the sequence, some time after it has begun to ask for that.
void attend_to_sequence(World& world);

}  // namespace firn::sim
