// What the programs that take ids and numbers for a test have in common.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <firn/generator.hpp>
#include <firn/sequence.hpp>
#include <firn/uuid.hpp>

#include "cluster/fleet/report.hpp"
#include "lib/platform/try.hpp"

namespace firn::test {

using Runs = std::vector<Report>;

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
    if (series_ == Series::uuids) return take_uuids(count);
    return series_ == Series::ids ? take_ids(count) : take_numbers(count);
  }

  /// Once it has given ids.
  const Generator& generator() const { return generator_.value(); }

 private:
  static Result<Runs> take_uuids(std::size_t count) {
    Runs runs;
    while (runs.size() < count) {
      const auto half = std::bit_cast<std::array<std::uint64_t, 2>>(FIRN_TRY(uuid_v4()).bytes())[0];
      runs.push_back({.first = half, .last = half});
    }
    return runs;
  }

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

/// Makes one call, and appends what it gave to the file.
template <typename Source>
Result<void> take_and_report(Source& source, Series series, std::size_t count, int reports) {
  const std::int64_t began = monotonic_now();
  Runs runs = FIRN_TRY(source.take(count));
  const std::int64_t ended = monotonic_now();
  for (Report& run : runs) run = {series, run.first, run.last, began, ended};
  const std::size_t size = runs.size() * sizeof(Report);
  if (::write(reports, runs.data(), size) != static_cast<ssize_t>(size)) std::abort();
  return {};
}

/// Each process goes by its own wall clock, so all of them ask in the same ticks.
inline void sleep_until_multiple_of(std::chrono::milliseconds period) {
  std::this_thread::sleep_for(period -
                              std::chrono::system_clock::now().time_since_epoch() % period);
}

/// The settings in the environment, with events on stderr.
inline Options library_options() {
  Options options = Options::from_environment().value();
  options.on_event = [](const Event& event) {
    const std::string alarm = event.raised ? fmt::format("alarm {} ", to_string(*event.alarm)) : "";
    fmt::print(stderr, "{}{}\n", alarm, event.message);
  };
  return options;
}

}  // namespace firn::test
