// The batch calls without a Result, which costs the C API a tenth of a call. They throw if the
// system has no randomness to give.
#pragma once

#include <span>

#include <firn/uuid.hpp>

namespace firn {

void write_uuids_v7(std::span<Uuid> uuids);
void write_uuids_v4(std::span<Uuid> uuids);

}  // namespace firn
