#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(StoreFaults, NoIdIsIssuedBeforeASwapIsAcknowledged) {
  Rig rig;
  rig.start({{"worker", "9"}});
  Node& node = rig.start({}, {}, Node::Link::drop_replies);
  rig.pass(2s);
  const WorkerRecord applied = rig.worker(0);
  EXPECT_GT(applied.revision, 1U);
  EXPECT_EQ(node.next(), 0U);

  node.link = Node::Link::up;
  rig.pass(2s);
  EXPECT_EQ(parts_of(node.next()).worker, 0U);
  EXPECT_EQ(rig.worker(0).token, applied.token);
}

TEST(StoreFaults, ARenewalWithoutAReplyExtendsNothing) {
  Rig rig;
  Node& node = rig.start({{"reserve", "3s"}});
  node.link = Node::Link::drop_replies;
  rig.pass(3001ms);
  EXPECT_EQ(node.refusal(), Refusal::no_window);
  EXPECT_TRUE(node.keeper.why_no_window().retry_after());
  node.link = Node::Link::up;
  rig.pass(500ms);
  EXPECT_EQ(node.refusal(), Refusal::none);
  EXPECT_EQ(node.status().counters.claims, 1U);
}

TEST(StoreFaults, AnOutageOfTwoThirdsOfTheReserveCostsNoCallWheneverItStarts) {
  for (Duration start = 0ms; start < 1s; start += 53ms) {
    Rig rig;
    Node& node = rig.start({{"reserve", "3s"}});
    rig.pass(start);
    for (Duration since = 0s; since < 4s; since += 5ms) {
      node.link = since < 2s ? Node::Link::down : Node::Link::up;
      rig.pass(5ms);
      ASSERT_NE(node.next(), 0U) << start.count() << ' ' << since.count();
    }
  }
}

TEST(StoreFaults, AHalfGoneWindowRaisesOneAlarmAndAHungStoreStopsNoClockWatch) {
  Rig rig;
  Node& node = rig.start({{"reserve", "8s"}});
  node.link = Node::Link::hung;
  rig.pass(3900ms);
  EXPECT_THAT(node.alarms(), ElementsAre());
  rig.pass(2s);
  node.clock.error = -5s;
  rig.pass(1s);
  node.clock.error = {};
  node.link = Node::Link::up;
  rig.pass(1s);
  EXPECT_THAT(node.alarms(), ElementsAre("+renewal_overdue", "+clock_moved_backwards",
                                         "-clock_moved_backwards", "-renewal_overdue"));
}

TEST(StoreFaults, ARenewalIsOverdueAlsoWhileItWaitsBehindAnotherRequest) {
  Rig rig;
  Node& node = rig.start({{"reserve", "40s"}});
  node.link = Node::Link::hung;
  rig.pass(25s);
  EXPECT_NE(node.outstanding.value().kind, Request::Kind::swap);
  EXPECT_THAT(node.alarms(), ElementsAre("+renewal_overdue"));
}

TEST(StoreFaults, OpeningGivesUpAfterFiveTriesWithBackoff) {
  Rig rig;
  Node& node = rig.start({}, {}, Node::Link::down);
  rig.pass(5s);
  EXPECT_FALSE(node.keeper.open_failure());
  rig.pass(2500ms);
  EXPECT_TRUE(failed(node.opened(), ErrorCode::store_unavailable, "after 5 tries: no answer"));
}

TEST(StoreFaults, TheReserveRampsUpOnlyForAutomaticWorkersOnANetworkStore) {
  Rig rig;
  Node& automatic = rig.start();
  Node& fixed = rig.start({{"worker", "5"}});
  EXPECT_EQ(automatic.status().reserve, 10s);
  rig.pass(30s);
  automatic.settle();
  EXPECT_EQ(automatic.status().reserve, 2min);
  EXPECT_EQ(fixed.status().reserve, 3s);
  fixed.close();
  rig.pass(2min);
  const int before = rig.writes;
  rig.pass(100s);
  EXPECT_EQ(rig.writes - before, 10);
  EXPECT_EQ(automatic.status().reserve, 5min);
  EXPECT_GE(automatic.status().window_left, 290s);
}

TEST(StoreFaults, ARecordThatWasRestoredOrWipedIsLiftedAgain) {
  for (const bool wiped : {false, true}) {
    Rig rig;
    Node& node = rig.start({{"reserve", "4s"}});
    const auto backup = wiped ? decltype(rig.records)() : rig.records;
    rig.pass(10s);
    const Position ceiling = rig.worker(0).ceiling;
    rig.records = backup;
    rig.pass(3s);
    EXPECT_GT(rig.worker(0).ceiling, ceiling);
    EXPECT_TRUE(rig.records.contains(namespace_key("default")));
    EXPECT_EQ(parts_of(node.next()).worker, 0U);
    EXPECT_THAT(node.alarms(), ElementsAre("+store_regressed", "-store_regressed"));
  }
}

TEST(StoreFaults, AWindowThatAForgetfulStoreGaveAwayIsDropped) {
  Rig rig;
  Node& first = rig.start({{"reserve", "40s"}, {"workers", "0"}});
  const Position ceiling = rig.worker(0).ceiling;
  rig.records.clear();
  rig.start({{"reserve", "4s"}, {"workers", "0"}}).paused = true;
  rig.pass(10s);
  EXPECT_EQ(first.refusal(), Refusal::no_window);
  EXPECT_GE(rig.worker(0).ceiling, ceiling);
  EXPECT_THAT(first.alarms(), testing::Contains("+store_regressed"));
}

TEST(StoreFaults, ADamagedRecordIsNeverOverwritten) {
  Rig rig;
  Node& node = rig.start({{"reserve", "1s"}});
  rig.records[worker_key("default", 0)] = "garbage";
  rig.pass(2s);
  EXPECT_EQ(rig.records[worker_key("default", 0)], "garbage");
  EXPECT_EQ(node.next(), 0U);
  EXPECT_THAT(node.keeper.why_no_window().message(), testing::HasSubstr("damaged"));
  EXPECT_TRUE(failed(rig.start().opened(), ErrorCode::store_unavailable, "damaged"));
}

}  // namespace
}  // namespace firn::test
