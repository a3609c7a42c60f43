// Who gets which worker number, and what closing leaves behind.
#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

const Geometry twitter_geometry{Layout()};

TEST(Claims, EachGeneratorGetsAnEvenNumberOfItsOwnWhateverItsHostIsCalled) {
  Rig rig;
  for (std::uint64_t expected = 0; expected < 6; expected += 2) {
    EXPECT_EQ(parts_of(rig.start({{"host_name", "same"}}).next()).worker, expected);
  }
  EXPECT_NE(rig.worker(0).token, rig.worker(2).token);
}

TEST(Claims, RangesKeepTwoFleetsApart) {
  Rig rig;
  EXPECT_THAT(rig.start({{"workers", "16-31"}}).status().workers, ElementsAre(16));
  EXPECT_THAT(rig.start({{"workers", "0-15"}}).status().workers, ElementsAre(0));
  EXPECT_THAT(rig.start({{"datacenter", "3"}, {"worker", "4"}}).status().workers, ElementsAre(100));
}

TEST(Claims, AFullPoolSaysWhoHoldsItAndWhenItFrees) {
  Rig rig;
  Node& first = rig.start({{"workers", "0-1"}});
  rig.start({{"workers", "0-1"}});
  Node& third = rig.start({{"workers", "0-1"}});
  EXPECT_TRUE(failed(third.opened(), ErrorCode::no_free_worker, "1 is held by host-1"));
  EXPECT_EQ(third.opened().error().retry_after(), 10'001ms);
  EXPECT_EQ(third.next(), 0U);

  first.close();
  rig.pass(2s);
  EXPECT_THAT(third.status().workers, ElementsAre(0));
}

TEST(Claims, ADeadlineThatPassesDuringALookStillNamesTheNodesHolder) {
  Rig rig;
  rig.classic_nodes = true;
  rig.records["/snowflake/0/7"] = "classic-host";
  Node& node = rig.start({{"worker", "7"}, {"open_timeout", "5s"}});
  node.link = Node::Link::hung;
  rig.pass(6s);
  EXPECT_TRUE(failed(node.opened(), ErrorCode::worker_taken, "classic-host"));
  EXPECT_TRUE(failed(node.opened(), ErrorCode::worker_taken, "open_timeout has passed"));
}

TEST(Claims, ACrowdedPoolIsWarnedOf) {
  Rig rig;
  const auto warned = [&] {
    return rig.start({{"workers", "0-3"}}).events.back().severity == Severity::warning;
  };
  EXPECT_FALSE(warned());
  EXPECT_FALSE(warned());
  EXPECT_TRUE(warned());
}

// Starts that many at once, each on a host of its own, and counts their requests by kind.
std::map<Request::Kind, std::size_t> race(Rig& rig, std::size_t size, std::size_t pool) {
  rig.chooses_at_random = true;
  std::vector<Node*> nodes(size);
  for (Node*& node : nodes) {
    node = &rig.start({{"workers", "0-" + std::to_string(pool - 1)}}, {}, Node::Link::hung);
  }
  std::map<Request::Kind, std::size_t> counts;
  // One reply each in turn, so that all see the same free numbers.
  for (int round = 0; round < 200; ++round) {
    for (Node* node : nodes) {
      if (node->keeper.issuing()) continue;
      const std::optional<Request> request = node->outstanding;
      node->advance();
      if (!request) continue;
      ++counts[request->kind];
      if (request->kind == Request::Kind::hold_node) {
        rig.records.try_emplace(request->key, request->desired);
      }
    }
  }
  std::set<std::uint64_t> numbers;
  for (Node* node : nodes) {
    EXPECT_TRUE(succeeded(node->opened()));
    numbers.insert(parts_of(node->next()).worker);
  }
  EXPECT_EQ(numbers.size(), size);
  return counts;
}

TEST(Claims, StartersThatRaceAllGetANumber) {
  Rig rig;
  race(rig, 32, 32);
}

TEST(Claims, FewOfACrowdOfStartersListTwice) {
  Rig rig;
  // They fill the half of the pool that they prefer.
  const auto counts = race(rig, 512, 1024);
  EXPECT_LT(counts.at(Request::Kind::list), 512 * 5 / 4);
  EXPECT_LT(counts.at(Request::Kind::swap), 512 * 7);
}

TEST(Claims, ACrowdOfStartersDoesNotTakeItselfForClassicGenerators) {
  Rig rig;
  rig.classic_nodes = true;
  EXPECT_LT(race(rig, 128, 128).at(Request::Kind::hold_node), 128 * 8);
}

TEST(Claims, BesideClassicGeneratorsAFreeNumberIsTaken) {
  Rig rig;
  rig.classic_nodes = true;
  for (int i = 0; i < 20; ++i) rig.records["/snowflake/0/" + std::to_string(i)] = "classic-host";
  EXPECT_THAT(rig.start().status().workers, ElementsAre(20));
}

TEST(Claims, AFixedNumberWhoseOwnerRenewsIsRefusedByName) {
  Rig rig;
  rig.start({{"worker", "7"}});
  Node& second = rig.start({{"worker", "7"}});
  rig.pass(1200ms);
  EXPECT_TRUE(failed(second.opened(), ErrorCode::worker_taken, "host-0"));
}

TEST(Claims, AFixedNumberWhoseOwnerDiedIsTakenWhenItsCeilingPasses) {
  Rig rig;
  Node& dead = rig.start({{"worker", "7"}});
  dead.paused = true;
  Node& heir = rig.start({{"worker", "7"}, {"spread", "false"}});
  rig.pass(3s);
  EXPECT_EQ(heir.next(), 0U);
  const std::uint64_t last = dead.drain().back();
  rig.pass(1ms);
  EXPECT_EQ(dead.next(), 0U);
  EXPECT_EQ(heir.next(), twitter_geometry.compose(parts_of(last).tick + 1, 7, 0));
}

TEST(Claims, AnOwnerThatSleptPastItsWindowMovesToAnotherNumber) {
  Rig rig;
  Node& sleeper = rig.start();
  const std::uint64_t before = sleeper.next();
  sleeper.paused = true;
  rig.pass(11s);
  EXPECT_THAT(rig.start().status().workers, ElementsAre(0));
  EXPECT_EQ(sleeper.next(), 0U);

  sleeper.paused = false;
  sleeper.settle();
  EXPECT_GT(sleeper.next(), before);
  EXPECT_THAT(sleeper.status().workers, ElementsAre(2));
  EXPECT_THAT(sleeper.alarms(), ElementsAre("+worker_lost", "-worker_lost"));
}

TEST(Claims, ANewNumberIsFirstUsedInALaterTick) {
  Rig rig;
  Node& owner = rig.start();
  owner.paused = true;
  rig.pass(3s);
  rig.start({}, 8s);  // Its clock is fast, so it finds number 0 free.
  const std::uint64_t on_old_number = owner.next();
  owner.paused = false;
  owner.settle();
  ASSERT_THAT(owner.status().workers, ElementsAre(2));
  EXPECT_EQ(owner.next(), on_old_number + 1);
  rig.elapsed += 1ms;
  EXPECT_EQ(parts_of(owner.next()).worker, 2U);
}

TEST(Claims, AnOwnerMayUseUpItsWindowWhileItCannotClaim) {
  Rig rig;
  Node& owner = rig.start({{"workers", "0"}});
  const Position ceiling = rig.worker(0).ceiling;
  rig.start({{"workers", "0"}}, 11s);
  rig.pass(10s);
  EXPECT_EQ(owner.drain().back(), twitter_geometry.compose(ceiling - 1, 0));
  rig.pass(1ms);
  EXPECT_EQ(owner.next(), 0U);
  EXPECT_EQ(owner.keeper.why_no_window().code(), ErrorCode::no_free_worker);
}

TEST(Claims, AnotherLayoutIsRefusedAndWritesNothing) {
  Rig rig;
  rig.start().close();
  const auto before = rig.counters();
  EXPECT_TRUE(
      failed(rig.start({{"layout", "discord"}}).opened(), ErrorCode::layout_mismatch, "twitter"));
  EXPECT_EQ(rig.counters(), before);
  EXPECT_TRUE(succeeded(rig.start({{"layout", "discord"}, {"namespace", "other"}}).opened()));
}

TEST(Claims, CreateFalseRefusesAMissingNamespace) {
  Rig rig;
  EXPECT_TRUE(
      failed(rig.start({{"create", "false"}}).opened(), ErrorCode::invalid_argument, "firn init"));
  EXPECT_EQ(rig.writes, 0);
}

TEST(Claims, NoClaimStartsBelowTheFence) {
  Rig rig;
  const std::uint64_t fence = twitter_geometry.tick_containing(rig.true_time() + 1min);
  rig.records[namespace_key("default")] = NamespaceRecord{.fence_tick = fence}.encode();
  Node& node = rig.start();
  EXPECT_TRUE(failed(node.opened(), ErrorCode::no_free_worker, "fenced"));
  rig.pass(1min);
  node.clock.error = -1s;
  EXPECT_EQ(parts_of(node.next()).tick, fence);
}

TEST(Closing, LowersTheCeilingToJustAboveTheLastId) {
  Rig rig;
  Node& first = rig.start();
  first.next();
  const std::uint64_t last = first.next();
  first.close();
  EXPECT_EQ(first.next(), 0U);
  EXPECT_EQ(twitter_geometry.compose(rig.worker(0).ceiling, 0), last + 1);
  EXPECT_EQ(rig.start().next(), last + 1);
}

TEST(Closing, NeverGoesBelowTheLatestClaimsStart) {
  Rig rig;
  Node& owner = rig.start({{"workers", "0"}});
  owner.next();
  owner.paused = true;
  rig.pass(11s);
  Node& between = rig.start({{"workers", "0"}});
  const std::uint64_t theirs = between.next();
  between.close();
  owner.paused = false;
  owner.settle();
  ASSERT_EQ(owner.status().counters.claims, 2U);
  owner.close();
  EXPECT_GT(twitter_geometry.compose(rig.worker(0).ceiling, 0), theirs);
}

TEST(Closing, LeavesAnotherOwnersRecordAlone) {
  Rig rig;
  Node& sleeper = rig.start();
  sleeper.paused = true;
  rig.pass(11s);
  rig.start();
  const auto before = rig.counters();
  sleeper.paused = false;
  sleeper.close();
  EXPECT_TRUE(sleeper.keeper.closed());
  EXPECT_EQ(rig.counters(), before);
}

TEST(Closing, TheNextRunOnTheHostRisesEvenAfterAFullTick) {
  for (const char* layout : {"twitter", "sonyflake", "js53"}) {
    Rig rig;
    std::uint64_t last = 0;
    for (int run = 0; run < 6; ++run) {
      Node& node = rig.start(
          {{"layout", layout}, {"host_name", "same"}, {"burst_lead", run == 3 ? "20ms" : "0"}});
      while (node.refusal() != Refusal::none) rig.pass(1ms);
      const std::vector<std::uint64_t> ids = node.drain();
      EXPECT_GT(ids.front(), last) << layout << ' ' << run;
      last = ids.back();
      node.close();
    }
  }
}

TEST(Reopening, ClaimsAnewAndNeverReleases) {
  Rig rig;
  Node& clone = rig.start();
  const std::uint64_t before = clone.next();
  const WorkerRecord original = rig.worker(0);
  clone.keeper.reopen();
  EXPECT_EQ(clone.next(), 0U);
  clone.settle();
  EXPECT_EQ(clone.next(), 0U);
  rig.pass(1ms);
  EXPECT_EQ(parts_of(clone.next()).worker, 2U);
  EXPECT_GT(clone.next(), before);
  clone.close();
  EXPECT_EQ(rig.worker(0).encode(), original.encode());
}

TEST(Reopening, WaitsForALaterTickOnANumberThatWasReleasedInThisOne) {
  Rig rig;
  Node& clone = rig.start();
  Node& other = rig.start();
  EXPECT_NE(clone.next(), 0U);
  EXPECT_NE(other.next(), 0U);
  other.close();
  clone.keeper.reopen();
  clone.settle();
  EXPECT_EQ(clone.next(), 0U);
  rig.pass(1ms);
  EXPECT_EQ(parts_of(clone.next()).worker, 2U);
}

TEST(Lanes, FillEachTickInRisingOrderAndAreAllReleased) {
  Rig rig;
  rig.start({{"worker", "2"}});
  Node& node = rig.start({{"lanes", "3"}, {"spread", "false"}});
  EXPECT_THAT(node.status().workers, ElementsAre(0, 4, 6));
  const std::vector<std::uint64_t> ids = node.drain();
  EXPECT_EQ(ids.size(), 3 * 4096U);
  EXPECT_EQ(std::adjacent_find(ids.begin(), ids.end(), std::greater_equal()), ids.end());
  EXPECT_EQ(parts_of(ids.back()).time, to_timestamp(rig.true_time()));

  rig.pass(1ms);
  const std::uint64_t tick = twitter_geometry.tick_of(node.issue(4096).first);
  node.next();
  node.close();
  EXPECT_EQ(rig.worker(0).ceiling, twitter_geometry.start_of(tick + 1));
  EXPECT_EQ(rig.worker(4).ceiling, twitter_geometry.start_of(tick) + 1);
  EXPECT_EQ(rig.worker(6).ceiling, twitter_geometry.start_of(tick));
}

}  // namespace
}  // namespace firn::test
