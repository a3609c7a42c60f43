#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "tools/sim/simulation.hpp"

namespace firn::sim {

/// What many runs came to. It does not depend on the number of threads.
struct Campaign {
  /// Of the first run; the others have the seeds that follow.
  Setup setup;
  std::uint64_t runs = 0;
  Tally tally;
  std::uint64_t failed_runs = 0;
  /// In how many runs each checker failed.
  std::map<std::string, std::uint64_t> failures;
  std::optional<std::uint64_t> first_failed_seed;
};

/// `on_progress` gets the number of runs done, from one thread at a time.
Campaign run_campaign(const Setup& setup, std::uint64_t seeds, unsigned threads,
                      const std::function<void(std::uint64_t)>& on_progress = {});

/// These two run the first seed that failed again, for its trace.
std::string text_report(const Campaign& campaign);
std::string json_report(const Campaign& campaign);
/// Everything that happens in one run, a line each.
std::string trace_report(Setup setup);

}  // namespace firn::sim
