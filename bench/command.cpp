// The command, from its start to its exit.
#include <fcntl.h>

#include <algorithm>
#include <array>

#include "harness.hpp"
#include "lib/platform/descriptor.hpp"
#include "lib/text/strings.hpp"
#include "lib/text/text_reader.hpp"
#include "running.hpp"
#include "timing.hpp"

namespace firn::bench {
namespace {

constexpr double twitter_cap = 4'096'000;

double peak_megabytes(pid_t pid) {
  const std::string status = test::read_file("/proc/" + std::to_string(pid) + "/status");
  return std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

// Reads the ids that a timed run throws away, and notes the peak memory early and late in the run.
std::array<double, 2> check_output(const test::Arguments& arguments, std::uint64_t count) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  const Descriptor reading(ends[0]);
  const pid_t pid = spawn(arguments, Descriptor(ends[1]).get());
  LineReader lines(bytes_from_descriptor(reading.get()), 20);
  RisingCheck check;
  std::array<double, 2> megabytes{};
  while (const auto line = lines.next_line().value()) {
    check(parse_unsigned(*line).value());
    if (lines.line_number() == 100'000) megabytes[0] = peak_megabytes(pid);
    if (lines.line_number() == count - 100'000) megabytes[1] = peak_megabytes(pid);
  }
  await_success(pid);
  if (lines.line_number() != count) throw std::runtime_error("ids are missing");
  return megabytes;
}

double median_milliseconds(const test::Arguments& arguments) {
  std::array<double, 21> runs{};
  for (double& run : runs) run = seconds_to_run(arguments) * 1000;
  std::sort(runs.begin(), runs.end());
  return runs[runs.size() / 2];
}

}  // namespace

void command(Report& report) {
  const test::TempDir directory;
  const auto next = [&](std::uint64_t count, int lanes) {
    return test::Arguments{test::firn_path(),
                           "next",
                           "--config",
                           "/dev/null",
                           "--store",
                           "sqlite:" + directory / "firn.db",
                           "-n",
                           std::to_string(count),
                           "--lanes",
                           std::to_string(lanes)};
  };

  const test::Arguments write{"sqlite3", directory / "baseline.db", "INSERT INTO t VALUES (1)"};
  seconds_to_run({"sqlite3", directory / "baseline.db", "CREATE TABLE t (n)"});
  report.compare(
      {"`firn next`, start to exit", "`sqlite3`, one durable write", "ms", Row::Goal::at_most, 5.0},
      [&] { return median_milliseconds(next(1, 1)); }, [&] { return median_milliseconds(write); });

  report.compare(
      {"`firn next -n 20000000`", "the cap", "ids/s", Row::Goal::at_least, 0.98},
      [&] { return 20e6 / seconds_to_run(next(20'000'000, 1)); }, [] { return twitter_cap; });
  const auto [early, late] = check_output(next(20'000'000, 1), 20'000'000);
  report.add({"its peak memory at the end",
              "after 100,000 ids",
              "MB",
              Row::Goal::at_most,
              1.1,
              {late},
              {early}});

  report.compare(
      {"`firn next -n 100000000 --lanes 16`", "the lanes' cap", "ids/s", Row::Goal::at_least, 0.9},
      [&] { return 100e6 / seconds_to_run(next(100'000'000, 16)); },
      [] { return 16 * twitter_cap; });
  check_output(next(100'000'000, 16), 100'000'000);
}

}  // namespace firn::bench
