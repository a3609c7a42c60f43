#include <future>

#include <firn/generator.hpp>
#include <firn/namespace.hpp>

#include "lib/registry/registry.hpp"
#include "support/check.hpp"
#include "support/memory_store.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

class Operator : public testing::Test {
 protected:
  Namespace space() const { return Namespace::open(options).value(); }
  WorkerRecord record(std::uint64_t number) const {
    return Registry::open(options).value().worker(number).value().record;
  }
  void put(std::uint64_t number, const WorkerRecord& worker) {
    auto records = store.records();
    records[worker_key("default", number)] = worker.encode();
    store.restore(records);
  }
  Id id_at(Timestamp time) const {
    return Id(geometry.compose(geometry.tick_containing(time), 5, 5));
  }

  /// Runs `operation` while the reply to its first write is lost, and expects a second.
  template <typename Operation>
  void despite_a_lost_reply(const Operation& operation) {
    // So that the first write is the operation's own.
    ASSERT_TRUE(succeeded(BlockingStore::open(options)->pulse({.fresh = true})));
    const std::uint64_t writes = store.writes();
    store.set_fault(MemoryStore::Fault::drop_replies);
    auto done = std::async(std::launch::async, operation);
    ASSERT_TRUE(eventually([&] { return store.writes() > writes; }));
    store.set_fault(MemoryStore::Fault::none);
    EXPECT_TRUE(succeeded(done.get()));
    EXPECT_GE(store.writes(), writes + 2);
  }

  MemoryStore store;
  Options options = store.options();
  Geometry geometry{options.layout};
  Timestamp start = to_timestamp(wall_now());
};

TEST_F(Operator, ARetiredNumberClearsTheLargestReserveAndTheSkew) {
  put(0, {.ceiling = permanent_ceiling, .token = "a"});
  const Timestamp by_default = space().retire(0).value();
  EXPECT_GT(by_default, start + 5min + 10s);
  EXPECT_LE(by_default, wall_now() + 5min + 10s + 1ms);
  put(1, {.ceiling = permanent_ceiling, .token = "b"});
  put(3, {.token = "t", .reserve = 1h});
  EXPECT_GT(space().retire(1).value(), start + 1h + 10s);
}

TEST_F(Operator, AFenceOnlyRises) {
  const Timestamp fence = space().fence(id_at(start + 1h)).value();
  EXPECT_EQ(fence, start + 1h + 1ms);
  EXPECT_TRUE(failed(Generator::open(options), ErrorCode::no_free_worker, "fenced"));
  EXPECT_EQ(space().fence(Id(1)).value(), fence);
}

TEST_F(Operator, AFenceYearsAheadIsTakenForAMistake) {
  EXPECT_TRUE(failed(space().fence(id_at(start + std::chrono::days(400))),
                     ErrorCode::invalid_argument, "epoch"));
  EXPECT_EQ(store.writes(), 0U);
}

TEST_F(Operator, AWipedStoreIsFencedAfterInitIfCreateIsOff) {
  options.create = false;
  EXPECT_TRUE(failed(space().fence(id_at(start)), ErrorCode::invalid_argument, "firn init"));
  EXPECT_TRUE(space().init().value());
  EXPECT_FALSE(space().init().value());
  EXPECT_TRUE(succeeded(space().fence(id_at(start))));
}

TEST_F(Operator, NoWriteIsMadeInAnotherLayout) {
  ASSERT_TRUE(space().init().value());
  options.layout = Layout::parse("discord").value();
  EXPECT_TRUE(failed(space().init(), ErrorCode::layout_mismatch));
  EXPECT_TRUE(failed(space().fence(id_at(start)), ErrorCode::layout_mismatch));
  EXPECT_TRUE(failed(space().retire(0), ErrorCode::layout_mismatch));
  EXPECT_TRUE(failed(space().assign({}), ErrorCode::layout_mismatch));
}

TEST_F(Operator, RetiresOnlyAPermanentClaim) {
  put(32, {.ceiling = 77, .token = "auto", .revision = 4});
  put(33, {.ceiling = permanent_ceiling, .token = "host", .revision = 4, .reserve = 1h});
  options.datacenter = 1;
  EXPECT_TRUE(failed(space().retire(0), ErrorCode::invalid_argument, "nothing to retire"));
  EXPECT_TRUE(failed(space().retire(2), ErrorCode::invalid_argument, "nothing to retire"));
  EXPECT_TRUE(failed(space().retire(32), ErrorCode::invalid_argument, "outside"));

  const Timestamp free_at = space().retire(1).value();
  EXPECT_GT(free_at, start + 1h + 10s);
  EXPECT_EQ(record(33).ceiling, geometry.start_of(geometry.tick_containing(free_at)));
  EXPECT_NE(record(33).token, "host");
  EXPECT_EQ(record(33).revision, 5U);
}

TEST_F(Operator, EveryWriteGoesOnFromAnUnknownOutcome) {
  despite_a_lost_reply([&] { return space().init(); });
  put(0, {.ceiling = permanent_ceiling, .token = "host"});
  despite_a_lost_reply([&] { return space().retire(0); });
  despite_a_lost_reply([&] { return space().assign(WorkerSet({{1, 2}})); });
  despite_a_lost_reply([&] { return space().fence(id_at(start)); });
}

TEST_F(Operator, AssignsEachDatacenterByItself) {
  for (const std::uint64_t datacenter : {0, 1}) {
    options.datacenter = datacenter;
    ASSERT_TRUE(succeeded(space().assign(WorkerSet({{16, 31}}))));
  }
  ASSERT_TRUE(succeeded(space().assign(WorkerSet({{20, 21}}))));
  EXPECT_EQ(space().workers().value().assigned.to_string(), "16-31,52-53");
  EXPECT_THAT(Generator::open(options).value().status().workers, testing::ElementsAre(53));
}

TEST_F(Operator, HearsOfGeneratorsOutsideTheAssignedNumbers) {
  options.worker = 0;
  const auto running = Generator::open(options);
  std::string heard;
  options.on_event = [&](const Event& event) { heard += event.message; };
  ASSERT_TRUE(succeeded(space().assign(WorkerSet({{16, 31}}))));
  EXPECT_THAT(heard, testing::HasSubstr("still hold 0, outside 16-31"));
}

}  // namespace
}  // namespace firn::test
