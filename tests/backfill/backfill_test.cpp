#include <algorithm>
#include <future>
#include <set>

#include <firn/backfill.hpp>

#include "lib/registry/records.hpp"
#include "support/calm_store.hpp"
#include "support/check.hpp"
#include "support/memory_store.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using Times = std::vector<Timestamp>;

constexpr Timestamp noon = std::chrono::sys_days(std::chrono::year(2020) / 6 / 1) + 12h;

class Backfill : public testing::Test {
 protected:
  std::vector<std::uint64_t> workers_for(const Times& times) const {
    std::set<std::uint64_t> workers;
    const std::vector<Id> ids = backfill(options, times).value();
    for (const Id id : ids) workers.insert(options.layout.decode(id).value().worker);
    return {workers.begin(), workers.end()};
  }

  WorkerRecord record_of(std::uint64_t number) const {
    return WorkerRecord::decode("", store.records().at(worker_key("default", number))).value();
  }

  void put(const std::string& key, const std::string& value) {
    auto records = store.records();
    records[key] = value;
    store.restore(records);
  }

  Position start_of(Timestamp time) const {
    const Geometry geometry(options.layout);
    return geometry.start_of(geometry.tick_containing(time));
  }

  MemoryStore store;
  Options options = store.options();
};

TEST_F(Backfill, GivesEachRowItsTimeInTheInputsOrder) {
  for (const char* layout : {"twitter", "sonyflake", "seconds"}) {
    options.layout = Layout::parse(layout).value();
    options.namespace_name = layout;
    const Times times = {noon + 1h, noon + 1ms, noon - 24h, noon, noon + 1ms};
    const std::vector<Id> ids = backfill(options, times).value();
    ASSERT_EQ(ids.size(), times.size());
    for (std::size_t row = 0; row < ids.size(); ++row) {
      EXPECT_EQ(options.layout.decode(ids[row]).value().time,
                times[row] - (times[row] - noon) % options.layout.tick());
    }
    EXPECT_TRUE(ids[2] < ids[3] && ids[3] < ids[1] && ids[1] < ids[4] && ids[4] < ids[0]);
  }
}

TEST_F(Backfill, LeavesAClaimOverItsIds) {
  options.workers = WorkerSet({{1023, 1023}});
  const Timestamp before = to_timestamp(wall_now());
  const Id last = backfill(options, Times{noon, noon + 1s}).value().back();
  const WorkerRecord record = record_of(1023);
  EXPECT_EQ(record.start, start_of(noon));
  EXPECT_EQ(record.ceiling, Geometry(options.layout).first_above(last.bits(), 1023));
  EXPECT_GE(record.seen, before);
  EXPECT_FALSE(record.released);

  EXPECT_THAT(workers_for({noon + 2s}), ElementsAre(1023));
  EXPECT_NE(record_of(1023).token, record.token);
  EXPECT_GT(record_of(1023).revision, record.revision);
}

TEST_F(Backfill, TakesOnlyANumberThatIsUnusedSinceTheFirstTime) {
  options.workers = WorkerSet({{1021, 1023}});
  put(worker_key("default", 1023), WorkerRecord{.ceiling = permanent_ceiling}.encode());
  put(worker_key("default", 1022), WorkerRecord{.ceiling = start_of(noon) + 1}.encode());
  put(worker_key("default", 1021), WorkerRecord{.ceiling = start_of(noon)}.encode());
  EXPECT_THAT(workers_for({noon + 1h, noon}), ElementsAre(1021));
  EXPECT_TRUE(failed(backfill(options, Times{noon + 1h, noon}), ErrorCode::no_free_worker));
  EXPECT_THAT(workers_for({noon + 1ms}), ElementsAre(1022));
}

TEST_F(Backfill, TakesAnEvenNumberThatAWipedStoreIsUnlikelyToGiveAgain) {
  std::set<std::uint64_t> numbers;
  for (int run = 0; run < 20; ++run) {
    store.restore({});
    const std::uint64_t number = workers_for({noon}).at(0);
    EXPECT_EQ(number % 2, 0U);
    numbers.insert(number);
  }
  EXPECT_GE(numbers.size(), 14U);
}

TEST_F(Backfill, UsesFurtherNumbersForACrowdedTick) {
  Times times(2 * 4096 + 1, noon);
  times.push_back(noon + 1ms);
  const std::vector<Id> ids = backfill(options, times).value();
  EXPECT_EQ(std::ranges::adjacent_find(ids, std::greater_equal()), ids.end());
  std::set<std::uint64_t> workers;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const DecodedId decoded = options.layout.decode(ids[row]).value();
    ASSERT_EQ(decoded.time, times[row]);
    workers.insert(decoded.worker);
  }
  EXPECT_EQ(workers.size(), 3U);
  EXPECT_FALSE(workers.contains(workers_for({noon}).at(0)));
}

TEST_F(Backfill, ClaimsNothingWhenTheNumbersAreTooFew) {
  options.workers = WorkerSet::parse("4-5").value();
  EXPECT_TRUE(failed(backfill(options, Times(2 * 4096 + 1, noon)), ErrorCode::no_free_worker,
                     "more rows have the time 2020-06-01T12:00:00.000Z"));
  EXPECT_THAT(workers_for(Times(2 * 4096, noon)), ElementsAre(4, 5));
  EXPECT_TRUE(failed(backfill(options, Times{noon}), ErrorCode::no_free_worker, "(4-5)"));
}

TEST_F(Backfill, SpreadsTheLowBitsUnlessToldNotTo) {
  const Times times = {noon, noon + 1s, noon + 2s, noon + 3s};
  for (const bool spread : {true, false}) {
    options.spread = spread;
    std::set<std::uint64_t> shards;
    const std::vector<Id> ids = backfill(options, times).value();
    for (const Id id : ids) shards.insert(id.bits() % 4);
    EXPECT_EQ(shards.size(), spread ? 4U : 1U);
  }
}

TEST_F(Backfill, KeepsToTheNamespace) {
  options.create = false;
  EXPECT_TRUE(failed(backfill(options, Times{noon}), ErrorCode::invalid_argument, "firn init"));
  EXPECT_EQ(store.writes(), 0U);

  put(namespace_key("default"),
      NamespaceRecord{.fence_tick = Geometry(options.layout).tick_containing(noon),
                      .assigned = WorkerSet::parse("31,40").value(),
                      .clock_era = 2}
          .encode());
  EXPECT_TRUE(failed(backfill(options, Times{noon - 1ms}), ErrorCode::invalid_argument, "fence"));
  EXPECT_THAT(workers_for({noon}), ElementsAre(40));
  EXPECT_EQ(record_of(40).clock_era, 2U);
  options.datacenter = 0;
  EXPECT_THAT(workers_for({noon}), ElementsAre(31));

  options.datacenter.reset();
  options.layout = Layout::parse("discord").value();
  EXPECT_TRUE(failed(backfill(options, Times{noon}), ErrorCode::layout_mismatch));
}

TEST_F(Backfill, RefusesTimesOutsideThePastOfTheLayout) {
  EXPECT_TRUE(failed(backfill(options, Times{noon, options.layout.epoch() - 1ms}),
                     ErrorCode::invalid_argument, "times[1]: 2010-11-04T01:42:54.656Z is before"));
  EXPECT_TRUE(failed(backfill(options, Times{to_timestamp(wall_now()) + 1h}),
                     ErrorCode::invalid_argument, "future"));
  EXPECT_THAT(backfill(options, {}).value(), ElementsAre());
  EXPECT_EQ(store.writes(), 0U);

  options.worker = 0;
  EXPECT_TRUE(failed(backfill(options, Times{options.layout.epoch()}), ErrorCode::no_free_worker));
}

TEST_F(Backfill, GivesNothingForSwapsThatWereNotAcknowledged) {
  put(namespace_key("default"), NamespaceRecord{}.encode());
  options.workers = WorkerSet({{1022, 1023}});
  make_calm(options);
  store.set_fault(MemoryStore::Fault::drop_replies);
  EXPECT_TRUE(failed(backfill(options, Times{noon}), ErrorCode::store_unavailable));
  // Each attempt found its own token and swapped again, on the same number (I4).
  EXPECT_GT(record_of(1022).revision, 1U);
  EXPECT_EQ(store.records().size(), 3U);

  store.set_fault(MemoryStore::Fault::none);
  EXPECT_THAT(workers_for({noon}), ElementsAre(1023));
}

TEST_F(Backfill, RunsSideBySideWithOthers) {
  const Times times(5000, noon);
  std::vector<std::future<Result<std::vector<Id>>>> runs(8);
  for (auto& run : runs)
    run = std::async(std::launch::async, [&] { return backfill(options, times); });
  std::set<Id> all;
  for (auto& run : runs) {
    const std::vector<Id> ids = run.get().value();
    all.insert(ids.begin(), ids.end());
  }
  EXPECT_EQ(all.size(), runs.size() * times.size());
}

}  // namespace
}  // namespace firn::test
