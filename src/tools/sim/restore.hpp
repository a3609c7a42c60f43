#pragma once

#include "tools/sim/world.hpp"

namespace firn::sim {

void back_up(World& world);
/// Does what the runbook says: no node reaches the store between the restore and `firn recover`,
/// and a sequence is advanced past its highest number in use before its hold ends.
void restore_and_recover(World& world);

}  // namespace firn::sim
