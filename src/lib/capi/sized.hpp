// Structs that start with their own size, so that they can grow.
#pragma once

#include <algorithm>
#include <cstring>

namespace firn::capi {

/// The fields that the caller's version of the struct has; the others are zero.
template <typename Struct>
Struct read_sized(const Struct& theirs) {
  Struct whole{};
  std::memcpy(&whole, &theirs, std::min(theirs.size, sizeof whole));
  return whole;
}

/// Writes no more than the caller's version of the struct holds.
template <typename Struct>
void write_sized(Struct whole, Struct& theirs) {
  whole.size = theirs.size;
  std::memcpy(&theirs, &whole, std::min(theirs.size, sizeof whole));
}

}  // namespace firn::capi
