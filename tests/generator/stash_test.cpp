// Ids that a thread has taken ahead: it alone uses them, and only while they are the highest.
#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Ge;
using testing::Le;

// Takes ids until at least three lie in the stash, and gives the last that was used.
std::uint64_t fill_stash(Node& node) {
  std::uint64_t id = 0;
  do {
    id = node.next();
  } while (id != 0 && node.issuer.last() - id < 3 * node.issuer.geometry().step());
  EXPECT_NE(id, 0U);
  return id;
}

TEST(Stash, OneThreadsIdsAreConsecutiveHoweverItTakesThem) {
  // The gate shuts each millisecond, and the second layout's ids are more than 1 apart.
  for (const char* fields : {"worker=8,sequence=12", "sequence=12,worker=8"}) {
    Rig rig;
    Node& node = rig.start({{"layout", std::string("time=33,tick=1s,epoch=2020-01-01,") + fields},
                            {"spread", "false"}});
    const std::uint64_t step = node.issuer.geometry().step();
    std::uint64_t last = node.next();
    std::uint64_t count = 1;
    for (int call = 0; count < 4096; ++call, rig.pass(100us)) {
      const Issued ids = call % 9 == 0 ? node.issue(1 + call % 5) : Issued{node.next(), 1};
      ASSERT_EQ(ids.first, last + step);
      last += ids.count * step;
      count += ids.count;
    }
    EXPECT_EQ(node.issue(1).refusal, Refusal::tick_used_up);
  }
}

TEST(Stash, AnotherThreadsCallEndsItAndSkipsUnderOnePercent) {
  Rig rig;
  Node& node = rig.start({{"spread", "false"}});
  Stash other;
  for (const std::uint64_t streak : {1, 127, 128, 300, 1000, 4000}) {
    SCOPED_TRACE(streak);
    rig.pass(1ms);
    std::uint64_t last = 0;
    for (std::uint64_t i = 0; i < streak; ++i) last = node.next();
    const std::uint64_t others = node.issuer.next(other);
    EXPECT_THAT(others - last, AllOf(Ge(1U), Le(1 + streak / 128)));
    EXPECT_EQ(node.next(), others + 1);
  }
}

TEST(Stash, TheManualsExampleHolds) {
  Rig rig;
  Node& node = rig.start({{"spread", "false"}});
  rig.pass(1ms);
  for (std::uint64_t sequence = 0; sequence <= 257; ++sequence) {
    ASSERT_EQ(parts_of(node.next()).sequence, sequence);
  }
  Stash other;
  EXPECT_EQ(parts_of(node.issuer.next(other)).sequence, 260U);
  EXPECT_EQ(parts_of(node.next()).sequence, 261U);
}

TEST(Stash, ItEndsWithItsTick) {
  Rig rig;
  Node& node = rig.start();
  fill_stash(node);
  rig.pass(1ms);
  EXPECT_EQ(parts_of(node.next()).time, to_timestamp(rig.true_time()));
}

TEST(Stash, ClosingEndsItAndLeavesTheCeilingAboveIt) {
  Rig rig;
  Node& node = rig.start();
  fill_stash(node);
  const std::uint64_t top = node.issuer.last();
  node.close();
  EXPECT_EQ(node.next(), 0U);
  EXPECT_EQ(node.issuer.geometry().compose(rig.worker(0).ceiling, 0), top + 1);
}

TEST(Stash, ReopeningEndsIt) {
  Rig rig;
  Node& node = rig.start();
  fill_stash(node);
  node.keeper.reopen();
  node.settle();
  EXPECT_EQ(node.next(), 0U);
  rig.pass(1ms);
  EXPECT_EQ(parts_of(node.next()).worker, 2U);
}

TEST(Stash, ItServesNoOtherGeneratorThatIsAtTheSameId) {
  Rig rig;
  Rig other_store;
  Node& node = rig.start();
  Node& twin = other_store.start();
  fill_stash(node);
  const std::uint64_t top = node.issuer.last();
  twin.issue(top - twin.next());
  ASSERT_EQ(twin.issuer.last(), top);
  EXPECT_EQ(twin.issuer.next(node.stash), top + 1);
}

TEST(Stash, ACallThatInterruptsAnotherAnywhereRepeatsNothing) {
  int pauses = 0;
  for (const bool is_signal_handler : {false, true}) {
    for (const Duration since_last_id : {Duration(0), Duration(1ms)}) {
      for (int access = 0;; ++access, ++pauses) {
        SCOPED_TRACE(access);
        Rig rig;
        Node& node = rig.start({{"layout", "seconds"}});
        const std::uint64_t before = fill_stash(node);
        rig.pass(since_last_id);
        Stash other;
        std::uint64_t inner = 0;
        int countdown = access;
        at_each_access = [&] {
          if (countdown-- == 0) inner = node.issuer.next(is_signal_handler ? node.stash : other);
        };
        const std::uint64_t outer = node.next();
        at_each_access = nullptr;
        if (countdown >= 0) break;
        EXPECT_NE(inner, outer);
        EXPECT_GT(std::min(inner, outer), before);
        EXPECT_GT(node.next(), std::max(inner, outer));
      }
    }
  }
  EXPECT_GT(pauses, 30);
}

}  // namespace
}  // namespace firn::test
