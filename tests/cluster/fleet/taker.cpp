// chaos_taker REPORTS [ADDRESS]: takes ids and numbers until SIGTERM, and reports every one. It
// asks the node at ADDRESS, or else uses the library, with the settings in the environment.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include <firn/generator.hpp>
#include <firn/sequence.hpp>

#include "cluster/fleet/report.hpp"
#include "lib/platform/try.hpp"
#include "server/http_client.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using Runs = std::vector<Report>;

struct Pace {
  std::size_t most_in_a_call;
  std::chrono::milliseconds pause;
};

// Two processes on one worker number would meet in the same tick about ten times a second or more.
Pace pace_of(Series series, bool over_http) {
  if (series == Series::ids) return over_http ? Pace{200, 10ms} : Pace{6000, 7ms};
  return series == Series::strict ? Pace{1, 250ms} : Pace{100, 100ms};
}

template <typename Value>
Runs runs_of(const Value* at, std::size_t count) {
  Runs runs;
  const auto bits = [](const Value* value) { return std::bit_cast<std::uint64_t>(*value); };
  for (const Value* const end = at + count; at != end;) {
    const std::uint64_t first = bits(at);
    std::uint64_t next = first + 1;
    for (++at; at != end && bits(at) == next; ++at) ++next;
    runs.push_back({.first = first, .last = next - 1});
  }
  return runs;
}

class FromLibrary {
 public:
  FromLibrary(Series series, Options options) : series_(series), options_(std::move(options)) {}

  Result<Runs> take(std::size_t count) {
    return series_ == Series::ids ? take_ids(count) : take_numbers(count);
  }

 private:
  Result<Runs> take_ids(std::size_t count) {
    if (!generator_) generator_ = FIRN_TRY(Generator::open(options_));
    if (ids_.size() < count) ids_.resize(count);
    FIRN_TRY(generator_->fill({ids_.data(), count}));
    return runs_of(ids_.data(), count);
  }

  Result<Runs> take_numbers(std::size_t count) {
    if (!sequence_) sequence_ = FIRN_TRY(Sequence::open(options_, name_of(series_)));
    std::vector<std::uint64_t> numbers(count);
    if (series_ == Series::serial) {
      std::vector<std::string> texts(count);
      FIRN_TRY(sequence_->fill_text(texts));
      for (std::size_t i = 0; i < count; ++i) numbers[i] = std::stoull(texts[i]);
    } else {
      FIRN_TRY(sequence_->fill(numbers));
    }
    return runs_of(numbers.data(), count);
  }

  Series series_;
  Options options_;
  std::optional<Generator> generator_;
  std::optional<Sequence> sequence_;
  std::vector<Id> ids_;
};

class FromNode {
 public:
  FromNode(Series series, const std::string& address)
      : client_(address),
        route_(series == Series::ids ? "/v1/ids/batch"
                                     : fmt::format("/v1/sequences/{}/next", name_of(series))) {}

  Result<Runs> take(std::size_t count) {
    const HttpReply reply = client_.post(fmt::format("{}?count={}", route_, count));
    if (reply.status != 200) return Error(ErrorCode::store_unavailable, reply.body);
    const std::vector<std::uint64_t> values = reply.ids();
    return runs_of(values.data(), values.size());
  }

 private:
  HttpClient client_;
  std::string route_;
};

std::atomic<bool> stopping{false};

std::int64_t monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

template <typename Source>
void take_and_report(Source source, Series series, Pace pace, int reports) {
  std::minstd_rand random(std::random_device{}());
  std::string last_failure;
  while (!stopping) {
    const std::int64_t began = monotonic_now();
    Result<Runs> runs = source.take(1 + random() % pace.most_in_a_call);
    const std::int64_t ended = monotonic_now();
    if (runs) {
      for (Report& run : *runs) run = {series, run.first, run.last, began, ended};
      const std::size_t size = runs->size() * sizeof(Report);
      if (::write(reports, runs->data(), size) != static_cast<ssize_t>(size)) std::abort();
    } else if (last_failure != runs.error().message()) {
      last_failure = runs.error().message();
      fmt::print(stderr, "no {}: {}\n", name_of(series), last_failure);
    }
    std::this_thread::sleep_for(runs ? pace.pause : 100ms);
  }
}

Options library_options() {
  Options options = Options::from_environment().value();
  options.open_timeout = 1s;  // It tries again, and looks at `stopping` in between.
  options.on_event = [](const Event& event) {
    const std::string alarm = event.raised ? fmt::format("alarm {} ", to_string(*event.alarm)) : "";
    fmt::print(stderr, "{}{}\n", alarm, event.message);
  };
  return options;
}

int run_taker(const char* report_file, const char* address) {
  sigset_t terminate;
  sigemptyset(&terminate);
  sigaddset(&terminate, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &terminate, nullptr);
  const int reports = ::open(report_file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (reports < 0) return 1;

  std::vector<std::jthread> threads;
  for (const Series series : all_series) {
    const Pace pace = pace_of(series, address != nullptr);
    if (address != nullptr) {
      threads.emplace_back(take_and_report<FromNode>, FromNode(series, address), series, pace,
                           reports);
    } else {
      threads.emplace_back(take_and_report<FromLibrary>, FromLibrary(series, library_options()),
                           series, pace, reports);
    }
  }
  int signal = 0;
  sigwait(&terminate, &signal);
  stopping = true;
  return 0;
}

}  // namespace
}  // namespace firn::test

// NOLINTNEXTLINE(bugprone-exception-escape): a crash fails the test, as it should.
int main(int count, char** arguments) {
  return count < 2 ? 2 : firn::test::run_taker(arguments[1], arguments[2]);
}
