// chaos_twin DIRECTORY PAUSE: takes ids, numbers and UUIDs with the settings in the environment, is
// cloned after standing still for PAUSE seconds, and goes on twice. It reports to the file
// "before", and then each side to "SIDE.early" until its claim is next written, and to "SIDE.late"
// after that.
#include <fcntl.h>
#include <sys/wait.h>

#include <map>

#include "cluster/fleet/snapshot.hpp"
#include "cluster/fleet/taking.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

class Twin {
 public:
  explicit Twin(std::string directory) : directory_(std::move(directory)) {
    for (const auto& [series, count] : counts_)
      sources_.try_emplace(series, series, library_options());
  }

  /// Stops after so many calls of each series have succeeded.
  void take_rounds(const std::string& file, int rounds) {
    const int reports = open_reports(file);
    for (int done = 0; done < rounds;) done += take_round(reports) ? 1 : 0;
  }

  void take_until_claim_is_written(const std::string& file) {
    const int reports = open_reports(file);
    do {
      take_round(reports);
    } while (claim_writes() == writes_seen_);
    writes_seen_ = claim_writes();
  }

 private:
  int open_reports(const std::string& file) const {
    return ::open((directory_ + "/" + file).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
                  0600);
  }

  std::uint64_t claim_writes() const {
    const Counters counters = sources_.at(Series::ids).generator().status().counters;
    return counters.claims + counters.renewals;
  }

  // Ids come last, since after a pause they wait for the store and would give the others time.
  bool take_round(int reports) {
    bool whole = true;
    for (const auto& [series, count] : counts_) {
      if (series == Series::ids) sleep_until_multiple_of(100ms);
      const auto taken = take_and_report(sources_.at(series), series, count, reports);
      if (!taken) fmt::print(stderr, "no {}: {}\n", name_of(series), taken.error().message());
      whole = whole && taken;
    }
    return whole;
  }

  const std::vector<std::pair<Series, std::size_t>> counts_ = {{Series::plain, 3},
                                                               {Series::serial, 3},
                                                               {Series::uuids, 3},
                                                               {Series::strict, 1},
                                                               {Series::ids, 10'000}};
  std::string directory_;
  std::map<Series, FromLibrary> sources_;
  std::uint64_t writes_seen_ = 1;
};

[[noreturn]] void run_twin(const std::string& directory, std::chrono::seconds pause) {
  Twin twin(directory);
  twin.take_rounds("before", 1);
  // Right after a renewal, the next one is furthest away.
  twin.take_until_claim_is_written("before");

  const pid_t copy = split_in_two(pause);
  const std::string side = copy == 0 ? "copy" : "original";
  twin.take_until_claim_is_written(side + ".early");
  twin.take_rounds(side + ".late", 30);

  int status = 0;
  if (copy != 0) ::waitpid(copy, &status, 0);
  ::_exit(status == 0 ? 0 : 1);
}

}  // namespace
}  // namespace firn::test

// NOLINTNEXTLINE(bugprone-exception-escape): a crash fails the test, as it should.
int main(int count, char** arguments) {
  if (count != 3) return 2;
  firn::test::run_twin(arguments[1], std::chrono::seconds(std::stoi(arguments[2])));
}
