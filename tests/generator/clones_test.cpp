// A process that may be one of several copies of a snapshot (I8).
#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// What another copy of the holder would write.
void renew_as_twin(Rig& rig, std::uint64_t number, bool released = false) {
  WorkerRecord record = rig.worker(number);
  ++record.revision;
  record.receipt = "the twin's";
  record.released = released;
  rig.records[worker_key("default", number)] = record.encode();
}

Node& start_and_pause(Rig& rig, const SettingValues& settings, Duration pause) {
  rig.start({{"worker", "1000"}});
  Node& node = rig.start(settings);
  node.next();
  node.paused = true;
  rig.pass(pause);
  node.paused = false;
  return node;
}

TEST(Clones, AfterAPauseNoIdComesFromTheOldWindowAndItIsNotReleased) {
  Rig rig;
  Node& node = start_and_pause(rig, {{"reserve", "1h"}}, 5001ms);
  const WorkerRecord before = rig.worker(0);
  EXPECT_EQ(node.next(), 0U);
  node.settle();
  EXPECT_EQ(parts_of(node.next()).worker, 2U);
  node.close();
  EXPECT_EQ(rig.worker(0).encode(), before.encode());
}

TEST(Clones, AShorterPauseCostsNothing) {
  Rig rig;
  EXPECT_EQ(parts_of(start_and_pause(rig, {{"reserve", "1h"}}, 4900ms).next()).worker, 0U);
}

TEST(Clones, ClosingAfterAPauseReleasesNothing) {
  Rig rig;
  start_and_pause(rig, {{"reserve", "1h"}}, 6s).close();
  EXPECT_FALSE(rig.worker(0).released);
}

TEST(Clones, AStepOfTheWallClockAloneCountsAsAPause) {
  Rig rig;
  Node& node = rig.start({{"reserve", "1h"}});
  node.clock.error = 6s;
  EXPECT_EQ(node.next(), 0U);
  node.settle();
  EXPECT_EQ(parts_of(node.next()).worker, 2U);
}

TEST(Clones, AFixedWorkerGoesOnAfterAPauseOnlyIfItIsTheOneToRenew) {
  for (const bool has_twin : {false, true}) {
    Rig rig;
    Node& node = start_and_pause(rig, {{"reserve", "1h"}, {"worker", "7"}}, 6s);
    if (has_twin) renew_as_twin(rig, 7);
    node.link = Node::Link::hung;
    node.settle();
    EXPECT_EQ(node.next(), 0U);
    node.link = Node::Link::up;
    node.settle();
    EXPECT_EQ(node.next() == 0, has_twin);
  }
}

TEST(Clones, WithoutAPauseTheNextRenewalShowsATwin) {
  for (const bool released : {false, true}) {
    Rig rig;
    rig.start({{"worker", "0"}});
    Node& node = rig.start();
    renew_as_twin(rig, 2, released);
    rig.pass(2501ms);
    EXPECT_THAT(node.status().workers, ElementsAre(4));
    EXPECT_THAT(node.alarms(), ElementsAre("+worker_lost", "-worker_lost"));
    EXPECT_FALSE(rig.pulse().shows_loss());
  }
}

}  // namespace
}  // namespace firn::test
