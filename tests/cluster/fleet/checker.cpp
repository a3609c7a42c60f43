#include "cluster/fleet/checker.hpp"

#include <fmt/core.h>

#include <fstream>
#include <iterator>

#include "cluster/caller.hpp"

namespace firn::test {

void Checker::keep(const Report& report, int process) {
  const Series series = report.series;
  const Run run{report, process};
  counts_[series] += report.last - report.first + 1;

  const auto [latest, is_first] = latest_.try_emplace({series, process}, report);
  if (is_first || latest->second.began != report.began) ++calls_;
  if (!is_first && report.first <= latest->second.last) {
    falls_.try_emplace(series, fmt::format("process {} got {} after {}", process, report.first,
                                           latest->second.last));
  }
  latest->second = report;
  first_.try_emplace({series, process}, report.first);

  // While the runs that are kept are disjoint, a new one can overlap only if a neighbour does.
  auto& runs = runs_[series];
  const auto above = runs.lower_bound(report.first);
  if (above != runs.end()) check_neighbours(run, above->second);
  if (above != runs.begin()) check_neighbours(std::prev(above)->second, run);
  runs.emplace_hint(above, report.first, run);

  if (series == Series::ids) {
    Run& highest = highest_by_worker_[worker_in(report.last)];
    if (report.last > highest.report.last) highest = run;
  }
}

std::int64_t Checker::keep_file(const std::string& path, int process, std::int64_t from) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(from);
  for (Report report; file.read(reinterpret_cast<char*>(&report), sizeof report);) {
    keep(report, process);
    from += sizeof report;
  }
  return from;
}

void Checker::check_neighbours(const Run& lower, const Run& upper) {
  const Series series = lower.report.series;
  if (lower.report.last >= upper.report.first) {
    repeats_.try_emplace(series, fmt::format("{} went to processes {} and {}", upper.report.first,
                                             lower.process, upper.process));
  }
}

std::map<Series, std::string> Checker::falls() const {
  std::map<Series, std::string> falls = falls_;
  const auto strict = runs_.find(Series::strict);
  if (strict == runs_.end()) return falls;
  // Across processes too, no call may begin after one that gave a higher number has returned.
  Run last_begun;
  for (const auto& [number, run] : strict->second) {
    if (run.report.ended < last_begun.report.began) {
      falls.try_emplace(Series::strict, fmt::format("process {} got {} after process {} had got {}",
                                                    last_begun.process, last_begun.report.first,
                                                    run.process, number));
    }
    if (run.report.began > last_begun.report.began) last_begun = run;
  }
  return falls;
}

std::uint64_t Checker::count(Series series) const {
  const auto found = counts_.find(series);
  return found == counts_.end() ? 0 : found->second;
}

std::uint64_t Checker::first(Series series, int process) const {
  const auto found = first_.find({series, process});
  return found == first_.end() ? 0 : found->second;
}

std::uint64_t Checker::highest(Series series, int process) const {
  const auto found = latest_.find({series, process});
  return found == latest_.end() ? 0 : found->second.last;
}

std::int64_t Checker::last_call(Series series, int process) const {
  const auto found = latest_.find({series, process});
  return found == latest_.end() ? 0 : found->second.began;
}

std::optional<int> Checker::holder_of(std::uint64_t worker) const {
  const auto found = highest_by_worker_.find(worker);
  if (found == highest_by_worker_.end()) return std::nullopt;
  return found->second.process;
}

std::uint64_t Checker::handovers() const {
  const auto ids = runs_.find(Series::ids);
  if (ids == runs_.end()) return 0;
  std::uint64_t handovers = 0;
  std::map<std::uint64_t, int> holders;
  for (const auto& [first, run] : ids->second) {
    int& holder = holders.try_emplace(worker_in(first), run.process).first->second;
    if (holder != run.process) ++handovers;
    holder = run.process;
  }
  return handovers;
}

}  // namespace firn::test
