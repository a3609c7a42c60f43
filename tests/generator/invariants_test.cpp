#include "lib/generator/keeper/invariants.hpp"

#include <functional>
#include <vector>

#include "generator/rig.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr Position positions_in_tick = 4096;

/// What the checks say of `steps`, with worker 1 issuing in the ticks [10, 20); empty if all holds.
std::string broken_by(const std::function<void(Invariants&, const Geometry&)>& steps) {
  KeeperContext context({});
  Invariants invariants(context);
  invariants.check_publication(
      std::vector{Window{1, 10 * positions_in_tick, 20 * positions_in_tick}});
  invariants.note_start(context.geometry.compose(5, 1, 0));
  steps(invariants, context.geometry);
  return context.reporter.broken() ? context.reporter.broken()->message() : "";
}

TEST(RunTimeInvariants, AWindowOnlyRisesAndOnlyToWhatWasAcknowledged) {
  const auto growth = [](Window after, Position acknowledged) {
    return broken_by(
        [&](Invariants& all, auto&) { all.check_growth(Window{1, 10, 20}, after, acknowledged); });
  };
  EXPECT_EQ(growth({1, 10, 30}, 30), "");
  EXPECT_THAT(growth({1, 10, 31}, 30), HasSubstr("acknowledged"));
  EXPECT_THAT(growth({1, 9, 30}, 30), HasSubstr("only rises"));
  EXPECT_THAT(growth({1, 10, 19}, 30), HasSubstr("only rises"));
}

TEST(RunTimeInvariants, NoWriteLowersACeilingBelowAnId) {
  EXPECT_EQ(broken_by([](Invariants& all, auto&) { all.check_write(7, 7); }), "");
  EXPECT_THAT(broken_by([](Invariants& all, auto&) { all.check_write(6, 7); }),
              HasSubstr("lowers"));
}

TEST(RunTimeInvariants, WindowsNeverOverlapAndEndWithTicks) {
  const auto publication = [](const std::vector<Window>& windows) {
    return broken_by([&](Invariants& all, auto&) { all.check_publication(windows); });
  };
  EXPECT_EQ(publication({{1, 0, positions_in_tick}, {2, 0, positions_in_tick}}), "");
  EXPECT_THAT(publication({{1, 0, positions_in_tick}, {1, 0, positions_in_tick}}),
              HasSubstr("overlap"));
  EXPECT_THAT(publication({{1, 0, positions_in_tick + 1}}), HasSubstr("where a tick does"));
}

TEST(RunTimeInvariants, TheLastIdRisesInsideAWindow) {
  const auto last_id = [](std::uint64_t tick, std::uint64_t worker, bool running = true) {
    return broken_by([&](Invariants& all, const Geometry& geometry) {
      all.check_last_id(geometry.compose(tick, worker, 0), running);
    });
  };
  EXPECT_EQ(last_id(10, 1), "");
  EXPECT_EQ(last_id(19, 1), "");
  EXPECT_THAT(last_id(9, 1), HasSubstr("inside an acknowledged window"));
  EXPECT_THAT(last_id(20, 1), HasSubstr("inside an acknowledged window"));
  EXPECT_THAT(last_id(15, 2), HasSubstr("inside an acknowledged window"));
  EXPECT_THAT(last_id(4, 1), HasSubstr("only rise"));
  EXPECT_THAT(last_id(15, 1, false), HasSubstr("after a stop"));
}

TEST(RunTimeInvariants, ABrokenOneStopsIdsAndWritesForGood) {
  Rig rig;
  Node& node = rig.start({{"reserve", "1s"}});
  const std::uint64_t flipped_worker_bit = node.next() ^ (1U << 15);
  node.issuer.start(flipped_worker_bit);
  const int writes = rig.writes;
  rig.pass(5s);
  EXPECT_EQ(node.next(), 0U);
  EXPECT_THAT(node.alarms(), testing::ElementsAre("+invariant_broken"));
  EXPECT_EQ(node.keeper.why_no_window().code(), ErrorCode::internal);

  node.keeper.reopen();
  node.settle();
  EXPECT_EQ(node.next(), 0U);
  node.close();
  EXPECT_TRUE(node.keeper.closed());
  EXPECT_TRUE(node.keeper.close_failure());
  EXPECT_EQ(rig.writes, writes);
}

TEST(RunTimeInvariants, ALastIdThatHasFallenIsNotReleasedDownTo) {
  Rig rig;
  Node& node = rig.start();
  const std::uint64_t first = node.next();
  rig.pass(1s);
  node.next();
  node.settle();
  node.issuer.start(first);
  node.close();
  EXPECT_FALSE(rig.worker(0).released);
  EXPECT_THAT(node.alarms(), testing::ElementsAre("+invariant_broken"));
}

}  // namespace
}  // namespace firn::test
