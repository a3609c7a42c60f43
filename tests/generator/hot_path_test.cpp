#include <numeric>
#include <set>

#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

// Pauses a call to next() at each of its accesses in turn, with the gate open and with it shut, and
// runs `meanwhile` there. `check` gets the id that the call then gives.
void pause_everywhere(const std::function<void(Rig&, Node&)>& meanwhile,
                      const std::function<void(Rig&, Node&, std::uint64_t)>& check) {
  int pauses = 0;
  for (const Duration since_last_id : {Duration(0), Duration(1ms)}) {
    for (int access = 0;; ++access, ++pauses) {
      SCOPED_TRACE(access);
      Rig rig;
      Node& node = rig.start();
      node.next();
      rig.pass(since_last_id);
      int countdown = access;
      at_each_access = [&] {
        if (countdown-- == 0) meanwhile(rig, node);
      };
      const std::uint64_t id = node.next();
      at_each_access = nullptr;
      if (countdown >= 0) break;
      check(rig, node, id);
    }
  }
  EXPECT_GT(pauses, 15);
}

TEST(HotPath, AThreadPausedAnywhereCausesNoErrorAlarmOrDuplicate) {
  std::uint64_t others = 0;
  pause_everywhere(
      [&](Rig& rig, Node& node) {
        rig.pass(1min);
        others = node.next();
      },
      [&](Rig& rig, Node& node, std::uint64_t id) {
        EXPECT_NE(id, 0U);
        EXPECT_NE(id, others);
        rig.pass(1s);
        const std::uint64_t later = node.next();
        EXPECT_GT(later, std::max(id, others));
        EXPECT_EQ(parts_of(later).time, to_timestamp(rig.true_time()));
        EXPECT_THAT(node.alarms(), testing::IsEmpty());
      });
}

TEST(HotPath, AThreadPausedAcrossCloseIssuesNothingAboveTheLoweredCeiling) {
  pause_everywhere([](Rig&, Node& node) { node.close(); },
                   [](Rig& rig, Node& node, std::uint64_t id) {
                     EXPECT_LT(id, node.issuer.geometry().compose(rig.worker(0).ceiling, 0));
                     EXPECT_EQ(node.next(), 0U);
                   });
}

TEST(HotPath, AThreadPausedAcrossReopenLeavesTheOldWindowUnused) {
  pause_everywhere(
      [](Rig&, Node& node) {
        node.keeper.reopen();
        node.settle();
      },
      [](Rig& rig, Node& node, std::uint64_t) {
        for (int tick = 0; tick < 2; ++tick, rig.pass(1ms)) {
          const std::uint64_t id = node.next();
          EXPECT_TRUE(id == 0 || parts_of(id).worker == 2);
        }
      });
}

TEST(HotPath, TheWallClockIsReadOnceAMillisecondAndIdsCarryTheTimeOfTheCall) {
  for (const char* layout : {"twitter", "seconds"}) {
    Rig rig;
    Node& node = rig.start({{"layout", layout}});
    const Geometry& geometry = node.issuer.geometry();
    for (int call = 0; call < 1000; ++call, rig.pass(10us)) {
      ASSERT_EQ(geometry.tick_of(node.next()), geometry.tick_containing(rig.true_time()));
    }
    EXPECT_EQ(node.clock.wall_reads, 10);
  }
}

TEST(HotPath, ACounterThatRestartsOrDiffersBetweenCoresShutsTheGate) {
  for (const Duration counter_moves : {Duration(-1h), Duration(-1), Duration(1s)}) {
    Rig rig;
    Node& node = rig.start();
    node.next();
    rig.pass(1s);
    node.clock.counter_offset = (counter_moves - 1s).count();
    EXPECT_EQ(parts_of(node.next()).time, to_timestamp(rig.true_time()));
  }
}

TEST(HotPath, ACoarseCounterSparesMostReadsOfALongTickAndMakesNoIdLate) {
  Rig rig;
  Node& node = rig.start({{"layout", "time=39,worker=8,sequence=16,tick=10ms,epoch=2020-01-01"}});
  node.clock.step = 4ms;
  const Geometry& geometry = node.issuer.geometry();
  for (int call = 0; call < 10'000; ++call, rig.pass(10us)) {
    ASSERT_EQ(geometry.tick_of(node.next()), geometry.tick_containing(rig.true_time()));
  }
  EXPECT_LT(node.clock.wall_reads, 10'000 / 4);
}

TEST(HotPath, AnIdIsNoLaterThanThePrecisionAllows) {
  for (const Duration step : {Duration(1), Duration(4ms)}) {
    Rig rig;
    Node& node = rig.start({{"clock_precision", "4ms"}});
    node.clock.step = step;
    rig.pass(300us);
    for (int call = 0; call < 10'000; ++call, rig.pass(10us)) {
      const Timestamp time = parts_of(node.next()).time;
      ASSERT_LE(time, rig.true_time());
      ASSERT_LT(rig.true_time(), time + 1ms + 4ms);
    }
    EXPECT_EQ(node.clock.wall_reads, step == 4ms ? 26 : 100);
  }
}

// How often the first id of a request falls in each shard, with `per_tick` requests in a tick.
std::vector<int> shard_counts(const char* spread, std::size_t shards, int ids_per_request,
                              int per_tick, int ticks) {
  Rig rig;
  Node& node = rig.start({{"spread", spread}});
  std::vector<int> counts(shards);
  for (int tick = 0; tick < ticks; ++tick, rig.pass(1ms)) {
    for (int request = 0; request < per_tick; ++request) {
      const std::uint64_t first = node.next();
      if (first == 0) break;
      ++counts[first % shards];
      for (int i = 1; i < ids_per_request; ++i) node.next();
    }
  }
  return counts;
}

auto is_even(const std::vector<int>& counts) {
  const double mean = std::accumulate(counts.begin(), counts.end(), 0.0) / double(counts.size());
  return testing::Each(testing::AllOf(testing::Gt(mean * 0.7), testing::Lt(mean * 1.3)));
}

TEST(HotPath, SpreadEvensOutShardsForAnyFixedPattern) {
  for (const int ids_per_request : {1, 2, 3, 4, 16, 64}) {
    for (const std::size_t shards : {2, 4, 10, 16}) {
      const std::vector<int> counts = shard_counts("true", shards, ids_per_request, 1, 2000);
      EXPECT_THAT(counts, is_even(counts)) << ids_per_request << " ids a request";
    }
  }
  const std::vector<int> saturated = shard_counts("true", 4, 4, 5000, 300);
  EXPECT_THAT(saturated, is_even(saturated));
  EXPECT_THAT(shard_counts("true", 1024, 1, 1, 20'000), testing::Each(testing::Gt(0)));
  EXPECT_THAT(shard_counts("false", 4, 1, 1, 100), testing::ElementsAre(100, 0, 0, 0));
}

TEST(HotPath, SpreadDoesNotCountTheIdsBetweenTwoTicks) {
  Rig rig;
  Node& node = rig.start();
  std::set<std::uint64_t> differences;
  std::uint64_t before = node.next();
  for (int i = 0; i < 200; ++i) {
    rig.pass(7ms);
    const std::uint64_t id = node.next();
    differences.insert((id - std::exchange(before, id)) % 1024);
  }
  EXPECT_GT(differences.size(), 150U);
}

TEST(HotPath, ASaturatedGeneratorReaches98PercentOfTheCap) {
  constexpr int ticks = 100;
  EXPECT_GT(shard_counts("true", 1, 1, 5000, ticks)[0], 0.98 * 4096 * ticks);
  EXPECT_EQ(shard_counts("false", 1, 1, 5000, ticks)[0], 4096 * ticks);
}

}  // namespace
}  // namespace firn::test
