// What the files of the suite `sequences` share.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <firn/firn.hpp>

#include "harness.hpp"
#include "timing.hpp"

namespace firn::bench {

inline constexpr double round_seconds = 0.2;

inline Sequence sequence_on(const std::string& store, std::string_view name,
                            const SequenceDefinition& definition = {}, bool prefetch = true) {
  Options options;
  options.store = store;
  options.sequences.prefetch = prefetch;
  Sequences all = Sequences::open(options).value();
  all.create(name, definition).value();
  return all.get(name).value();
}

/// Calls `next` for one round, reading the clock after every `batch` calls.
template <typename Next>
double numbers_a_second(int batch, Next&& next) {
  RisingCheck check;
  const Stopwatch watch;
  std::int64_t made = 0;
  for (; watch.seconds() < round_seconds; made += batch) {
    for (int i = 0; i < batch; ++i) check(next());
  }
  return static_cast<double>(made) / watch.seconds();
}

inline double numbers_a_second_from(const Sequence& sequence) {
  return numbers_a_second(10'000, [&] { return sequence.next().value(); });
}

inline Row rate_row(std::string work, std::string baseline) {
  return {std::move(work), std::move(baseline), "numbers/s"};
}

void sequences_on_postgresql(Report& report);

}  // namespace firn::bench
