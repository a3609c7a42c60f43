#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "cluster/fleet/report.hpp"

namespace firn::test {

/// Keeps every id and number of a scenario, as runs, and finds what breaks the guarantee.
class Checker {
 public:
  /// Takes one process's reports in the order in which it made them.
  void keep(const Report& report, int process);
  /// Takes those in a file from the byte `from` on, and tells where they ended.
  std::int64_t keep_file(const std::string& path, int process, std::int64_t from = 0);

  /// The first value of each series that came twice.
  const std::map<Series, std::string>& repeats() const { return repeats_; }
  /// The first value of each series that was below one that it should have been above.
  std::map<Series, std::string> falls() const;

  std::uint64_t count(Series series) const;
  std::uint64_t calls() const { return calls_; }
  /// The first value that a process has reported; 0 if there is none.
  std::uint64_t first(Series series, int process) const;
  /// The highest value that a process has reported; 0 if there is none.
  std::uint64_t highest(Series series, int process) const;
  /// When the latest call that a process has reported began; 0 if there is none.
  std::int64_t last_call(Series series, int process) const;
  /// The process whose id is the highest with this worker number.
  std::optional<int> holder_of(std::uint64_t worker) const;
  /// How often, in the order of the ids, a worker number has passed to another process.
  std::uint64_t handovers() const;

 private:
  struct Run {
    Report report;
    int process = 0;
  };

  void check_neighbours(const Run& lower, const Run& upper);

  /// By first value.
  std::map<Series, std::map<std::uint64_t, Run>> runs_;
  std::map<std::pair<Series, int>, Report> latest_;
  std::map<std::pair<Series, int>, std::uint64_t> first_;
  std::map<std::uint64_t, Run> highest_by_worker_;
  std::map<Series, std::uint64_t> counts_;
  std::uint64_t calls_ = 0;
  std::map<Series, std::string> repeats_;
  std::map<Series, std::string> falls_;
};

}  // namespace firn::test
