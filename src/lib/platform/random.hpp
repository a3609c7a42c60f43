#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace firn {

/// Where state machines get chance from: the kernel in production, a seed in the simulator.
using RandomSource = std::function<std::uint64_t()>;

/// From the kernel on every call, so neither fork() nor a snapshot can replay it.
std::uint64_t system_random();

/// 128 random bits in hex.
std::string make_token(const RandomSource& random);

}  // namespace firn
