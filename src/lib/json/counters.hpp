#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <firn/status.hpp>

namespace firn {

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

}  // namespace firn
