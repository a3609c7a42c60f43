#include "tools/sim/campaign.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <vector>

namespace firn::sim {
namespace {

void add_run(Campaign& campaign, std::uint64_t seed, const Run& run) {
  ++campaign.runs;
  campaign.tally.add(run.tally);
  if (run.violations.empty()) return;
  ++campaign.failed_runs;
  for (const Violation& violation : run.violations) ++campaign.failures[violation.checker];
  campaign.first_failed_seed = std::min(campaign.first_failed_seed.value_or(seed), seed);
}

}  // namespace

Campaign run_campaign(const Setup& setup, std::uint64_t seeds, unsigned threads,
                      const std::function<void(std::uint64_t)>& on_progress) {
  Campaign campaign{setup};
  std::mutex mutex;
  std::atomic<std::uint64_t> begun{0};
  const auto work = [&] {
    for (std::uint64_t i = begun++; i < seeds; i = begun++) {
      Setup one = setup;
      one.seed += i;
      const Run run = simulate(one);
      const std::lock_guard lock(mutex);
      add_run(campaign, one.seed, run);
      if (on_progress) on_progress(campaign.runs);
    }
  };

  std::vector<std::future<void>> others;
  for (std::uint64_t i = 1; i < std::min<std::uint64_t>(threads, seeds); ++i) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
  return campaign;
}

}  // namespace firn::sim
