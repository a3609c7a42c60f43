#pragma once

#include <sys/types.h>

#include <chrono>

namespace firn::test {

/// Does to this process what a snapshot and its restore do. All threads stand still for `pause`,
/// and then go on twice, with the same memory. No fork handler runs, and the copy's connections are
/// dead. Returns as fork() does.
pid_t split_in_two(std::chrono::seconds pause);

}  // namespace firn::test
