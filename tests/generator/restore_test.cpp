// A store is restored and fenced while generators go on running.
#include "generator/rig.hpp"
#include "lib/generator/host/host_watch.hpp"
#include "lib/registry/recovery_record.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Restore : public testing::Test {
 protected:
  NamespaceRecord registered() const {
    return NamespaceRecord::decode("", rig.records.at(namespace_key("default"))).value();
  }

  void fence(Duration span) {
    NamespaceRecord record = registered();
    record.fence_tick = geometry.tick_containing(rig.true_time() + span);
    rig.records[namespace_key("default")] = record.encode();
  }

  void recover_without_namespaces(Duration span) {
    const RecoveryRecord record{.fence = to_timestamp(rig.true_time() + span)};
    rig.records[recovery_key] = record.encode([] { return 1; });
  }

  /// A second node claims number 0, and the restore forgets it. It keeps its window of a minute.
  void forget_a_successor() {
    const auto backup = rig.records;
    rig.pass(10s);
    Node& successor = rig.start({{"reserve", "1m"}, {"workers", "0"}});
    ASSERT_NE(successor.next(), 0U);
    successor.paused = true;
    rig.records = backup;
    fence(70s);
  }

  void expect_no_id_until_the_fence_ends(Node& node) {
    for (Duration since = 0s; since < 70s; since += 250ms) {
      ASSERT_EQ(node.next(), 0U) << since.count();
      rig.pass(250ms);
    }
    rig.pass(3s);
    const std::uint64_t id = node.next();
    EXPECT_GE(geometry.tick_of(id), registered().fence_tick);
    EXPECT_EQ(geometry.worker_of(id), 0U);
  }

  Rig rig;
  const Geometry geometry{Layout()};
};

TEST_F(Restore, AHolderThatWasPausedNeverGrowsIntoAForgottenClaim) {
  Node& node = rig.start({{"reserve", "4s"}});
  node.paused = true;
  forget_a_successor();
  node.paused = false;
  node.settle();
  EXPECT_EQ(node.keeper.why_no_window().code(), ErrorCode::no_free_worker);
  expect_no_id_until_the_fence_ends(node);
}

TEST_F(Restore, NorDoesOneWhoseRenewalWasOnItsWay) {
  Node& node = rig.start({{"reserve", "4s"}});
  node.link = Node::Link::hung;
  forget_a_successor();
  node.link = Node::Link::up;
  expect_no_id_until_the_fence_ends(node);
}

TEST_F(Restore, NorDoesAFirstClaimThatSawNoFence) {
  Node& node = rig.start({{"reserve", "4s"}, {"open_timeout", "10m"}}, {}, Node::Link::hung);
  while (node.outstanding->key != worker_key("default", 0)) {
    const Reply reply = rig.answer(*node.outstanding);
    node.outstanding = node.keeper.step({rig.true_time(), BootTime(rig.elapsed)}, reply).request;
  }
  forget_a_successor();
  node.link = Node::Link::up;
  expect_no_id_until_the_fence_ends(node);
}

TEST_F(Restore, AHolderWhoseWindowOutlastedTheOutageMissesNoCall) {
  Node& node = rig.start({{"reserve", "1m"}});
  const auto backup = rig.records;
  rig.pass(1min);
  node.link = Node::Link::down;
  rig.pass(20s);
  rig.records = backup;
  fence(70s);
  node.link = Node::Link::up;
  for (int second = 0; second < 80; ++second) {
    rig.pass(1s);
    ASSERT_NE(node.next(), 0U) << second;
  }
}

TEST_F(Restore, ARecordIsLiftedWithinTenSecondsHoweverLongTheTick) {
  Node& node = rig.start({{"layout", "time=30,worker=4,sequence=8,tick=1h,epoch=2025-01-01"}});
  const Position ceiling = rig.worker(0).ceiling;
  rig.records.clear();
  rig.pass(Lane::longest_silence + 250ms);
  EXPECT_GE(rig.worker(0).ceiling, ceiling);
  EXPECT_THAT(node.alarms(), ElementsAre("+store_regressed"));
}

TEST_F(Restore, ANamespaceThatTheBackupLacksComesBackBehindTheFence) {
  rig.start().close();
  rig.start({{"create", "false"}, {"reserve", "4s"}});
  rig.records.clear();
  rig.pass(3s);
  EXPECT_FALSE(rig.records.contains(namespace_key("default")));
  rig.records.clear();
  recover_without_namespaces(1min);
  rig.pass(3s);
  EXPECT_GT(geometry.time_of(registered().fence_tick), rig.true_time() + 50s);
}

TEST_F(Restore, ANewNamespaceStartsBehindTheFenceOnlyWhileThatLasts) {
  recover_without_namespaces(1min);
  EXPECT_TRUE(
      failed(rig.start({{"namespace", "other"}}).opened(), ErrorCode::no_free_worker, "fenced"));
  rig.pass(61s);
  EXPECT_TRUE(succeeded(rig.start().opened()));
  EXPECT_EQ(registered().fence_tick, 0U);
}

class RestoredHost : public Restore {
 protected:
  void pass(Duration span) {
    for (Duration since = 0s; since <= span; since += 250ms, rig.pass(250ms)) {
      const Now now{rig.true_time(), BootTime(rig.elapsed)};
      Step step = watch.step(now, std::nullopt);
      while (step.request) step = watch.step(now, rig.answer(*step.request));
    }
  }

  HostWatch watch{Options(), {"a", "token-of-a", 0}};
};

TEST_F(RestoredHost, PutsItsClaimBackAndThenWritesNothing) {
  pass(HostWatch::period);
  EXPECT_EQ(rig.worker(0).ceiling, permanent_ceiling);
  EXPECT_EQ(rig.worker(0).token, "token-of-a");
  EXPECT_EQ(registered().layout, Layout());
  EXPECT_EQ(watch.alarms().at(0).alarm, Alarm::store_regressed);
  EXPECT_FALSE(watch.obstacle());

  const int writes = rig.writes;
  pass(1min);
  EXPECT_EQ(rig.writes, writes);
  EXPECT_TRUE(watch.alarms().empty());
}

TEST_F(RestoredHost, StopsWhileAnotherHoldsItsNumber) {
  Node& rival = rig.start({{"reserve", "4s"}});
  pass(1min);
  ASSERT_TRUE(watch.obstacle());
  EXPECT_THAT(watch.obstacle()->message(), HasSubstr("host-0"));
  EXPECT_THAT(rival.alarms(), ElementsAre());

  rival.close();
  pass(2s);
  EXPECT_FALSE(watch.obstacle());
  EXPECT_EQ(rig.worker(0).token, "token-of-a");
}

}  // namespace
}  // namespace firn::test
