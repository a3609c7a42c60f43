#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <firn/layout.hpp>
#include <firn/sequence.hpp>
#include <firn/status.hpp>

#include "server/node/pool_cache.hpp"

namespace firn::server {

/// Which node and namespace this is. It holds no secret.
struct Identity {
  std::string host;
  std::string namespace_name;
  std::string store;
  Layout layout;
};

/// A namespace on this node, at one moment.
struct Snapshot {
  Identity identity;
  Timestamp time;
  std::string_view state;
  /// Its alarms include those of the sequences.
  Status status;
  /// In the order of all_alarms.
  std::array<std::uint64_t, all_alarms.size()> alarms_raised{};
  std::uint64_t blocking_calls = 0;
  std::shared_ptr<const PoolReading> pool;
  std::vector<SequenceStatus> sequences;
};

struct NamedCounter {
  std::string_view name;
  std::uint64_t Counters::* value;
  std::string_view help;
};

inline constexpr std::array<NamedCounter, 9> generator_counters = {{
    {"claims", &Counters::claims, "Worker numbers claimed."},
    {"renewals", &Counters::renewals, "Renewals of the window."},
    {"lost_swaps", &Counters::lost_swaps, "Writes to the store that another process got ahead of."},
    {"store_errors", &Counters::store_errors, "Calls to the store that failed."},
    {"workers_lost", &Counters::workers_lost, "Worker numbers found in another process's hands."},
    {"store_regressions", &Counters::store_regressions, "Times the store had forgotten a write."},
    {"clock_rollbacks", &Counters::clock_rollbacks, "Steps back of the clock, tolerated ones too."},
    {"clock_jumps", &Counters::clock_jumps, "Steps forward of the clock beyond the tolerance."},
    {"store_waits", &Counters::store_waits, "Calls that found the window at its end."},
}};

}  // namespace firn::server
