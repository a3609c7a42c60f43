// The twitter layout at its cap, for ten seconds at a time.
#include <algorithm>

#include <firn/firn.hpp>

#include "calls.hpp"
#include "classic.hpp"
#include "harness.hpp"
#include "support/files.hpp"
#include "timing.hpp"

namespace firn::bench {
namespace {

constexpr std::size_t batch = 4096;

template <typename TakeBatch>
double sustained_rate(TakeBatch take_batch) {
  const auto measure = [&] {
    RisingCheck check;
    const Stopwatch watch;
    std::uint64_t taken = 0;
    for (; watch.seconds() < 10; taken += batch) take_batch(check);
    return static_cast<double>(taken) / watch.seconds();
  };
  return on_core(0, measure).get();
}

template <typename Next>
double rate_one_by_one(Next next) {
  return sustained_rate([&](RisingCheck& check) {
    for (std::size_t i = 0; i < batch; ++i) check(next());
  });
}

}  // namespace

void sustained(Report& report) {
  const test::TempDir directory;
  const auto open = [&](std::uint32_t lanes) {
    return Generator::open({.store = "sqlite:" + directory / "firn.db", .lanes = lanes}).value();
  };
  const auto by_next = [](Generator generator) {
    return rate_one_by_one([&] { return generator.next().value().bits(); });
  };
  const auto by_fill = [](Generator generator) {
    std::vector<Id> ids(batch);
    return sustained_rate([&](RisingCheck& check) {
      generator.fill(ids).value();
      for (Id id : ids) check(id.bits());
    });
  };

  Row one_lane{"`twitter` saturated, one lane, 10 s", "the cap", "ids/s", Row::Goal::at_least,
               0.98};
  Row next{"`twitter`, 16 lanes, `next()`, 10 s", "classic", "ids/s", Row::Goal::at_least, 12.0};
  Row fill{"`twitter`, 16 lanes, `fill`, 10 s", "classic", "ids/s", Row::Goal::at_least, 15.5};
  Classic classic(12);
  for (int round = 0; round < std::min(report.rounds(), 3); ++round) {
    one_lane.firn_figures.push_back(by_next(open(1)));
    one_lane.baseline_figures.push_back(4'096'000);
    next.firn_figures.push_back(by_next(open(16)));
    next.baseline_figures.push_back(rate_one_by_one([&] { return classic.next(); }));
    fill.firn_figures.push_back(by_fill(open(16)));
  }
  fill.baseline_figures = next.baseline_figures;
  for (const Row& row : {one_lane, next, fill}) report.add(row);
}

}  // namespace firn::bench
