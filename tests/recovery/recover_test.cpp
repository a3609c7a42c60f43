#include <firn/generator.hpp>
#include <firn/namespace.hpp>

#include "lib/platform/clock.hpp"
#include "sequence/numbers.hpp"
#include "support/memory_store.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

class Recover : public testing::Test {
 protected:
  Recover() {
    options.timeout = 60s;
    billing = options;
    billing.namespace_name = "billing";
    billing.layout = Layout::parse("sonyflake").value();
    tickets = options;
    tickets.namespace_name = "tickets";
    Namespace::open(options)->init().value();
    Namespace::open(billing)->init().value();
    open_sequence(billing);
    open_sequence(tickets);
  }

  static testing::AssertionResult on_hold(const Options& where, std::string_view name = "orders") {
    return failed(open_sequence(where, {}, name).next(), ErrorCode::store_unavailable, "on hold");
  }

  void expect_everything_covered() const {
    EXPECT_TRUE(failed(Generator::open(options), ErrorCode::no_free_worker, "fenced"));
    EXPECT_TRUE(failed(Generator::open(billing), ErrorCode::no_free_worker, "fenced"));
    EXPECT_TRUE(on_hold(billing));
    EXPECT_TRUE(on_hold(tickets));
    EXPECT_TRUE(on_hold(options, "made-after-the-backup"));
    Options later = options;
    later.namespace_name = "made-after-the-backup";
    EXPECT_TRUE(failed(Generator::open(later), ErrorCode::no_free_worker, "fenced"));
  }

  MemoryStore store;
  Options options = store.options();
  Options billing;
  Options tickets;
};

TEST_F(Recover, ListsNamespacesWithIdsOrSequences) {
  const auto generator = Generator::open(billing);
  const auto infos = list_namespaces(options).value();
  ASSERT_EQ(infos.size(), 3U);
  EXPECT_EQ(infos[0].name, "billing");
  EXPECT_EQ(infos[0].layout, billing.layout);
  EXPECT_EQ(infos[0].workers_held, 1U);
  EXPECT_THAT(infos[1].sequences, testing::IsEmpty());
  EXPECT_FALSE(infos[2].layout);
  EXPECT_THAT(infos[2].sequences, testing::ElementsAre("orders"));
}

TEST_F(Recover, CoversEveryNamespaceWhateverItsLayout) {
  const WallTime start = wall_now();
  const Recovery recovery = recover(options).value();
  EXPECT_GE(recovery.holders_stop, start + 5min + 15s);
  EXPECT_EQ(recovery.sequences_resume, recovery.holders_stop + 10s);
  EXPECT_THAT(recovery.failures, testing::IsEmpty());
  expect_everything_covered();
}

TEST_F(Recover, SoDoesTheReleasedFence) {
  Namespace::open(options)->fence().value();
  expect_everything_covered();
}

TEST_F(Recover, AFenceAboveAnIdTouchesNothingElse) {
  Namespace::open(options)->fence(Id(1)).value();
  EXPECT_EQ(open_sequence(billing).next().value(), 1U);
  EXPECT_FALSE(list_namespaces(options)->front().fence);
}

TEST_F(Recover, ADamagedRecordIsNamedAndLeavesNoOtherOpen) {
  MemoryStore::Records records = store.records();
  records["billing/sequences/a"] = records["archive/namespace"] = "nonsense";
  store.restore(records);
  const Recovery recovery = recover(options).value();
  ASSERT_EQ(recovery.failures.size(), 2U);
  EXPECT_THAT(recovery.failures[1].message(), testing::HasSubstr("billing/sequences/a"));
  expect_everything_covered();
}

TEST_F(Recover, DuringTheHoldASequenceCanBeAdvancedButNotChanged) {
  Sequences sequences = Sequences::open(tickets).value();
  sequences.advance("orders", 500).value();
  recover(options).value();
  EXPECT_TRUE(succeeded(sequences.advance("orders", 20)));
  EXPECT_EQ(sequences.list()->front().next, 500U);
  EXPECT_TRUE(
      failed(sequences.alter("orders", {.block = 5}), ErrorCode::store_unavailable, "hold"));
  EXPECT_TRUE(failed(sequences.drop("orders"), ErrorCode::store_unavailable, "hold"));
}

TEST_F(Recover, ASequenceThatNobodyUsesCanBeDroppedAfterTheHold) {
  tickets.sequences.outage = 0s;
  tickets.sequences.check = tickets.max_skew = 10ms;
  recover(tickets).value();
  Sequences sequences = Sequences::open(tickets).value();
  EXPECT_TRUE(eventually([&] { return sequences.drop("orders").has_value(); }));
}

TEST(RecoverCommand, SaysWhatItCoveredAndWhatIsLeftToDo) {
  const TempDir state;
  const Environment here = {{"FIRN_STATE_DIR", state.path()}};
  run_firn({"sequence", "create", "orders", "--namespace", "shop"}, here);
  EXPECT_EQ(run_firn({"namespaces", "--json"}, here).out,
            R"({"name":"shop","layout":null,"fence":null,"workers_held":0,"sequences":["orders"]})"
            "\n");
  const Outcome outcome = run_firn({"recover"}, here);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("shop +0 +1"));
  EXPECT_THAT(outcome.out, testing::HasSubstr("firn sequence advance"));
  EXPECT_EQ(run_firn({"sequence", "next", "orders", "--namespace", "shop"}, here).status, 75);
  EXPECT_EQ(run_firn({"recover", "--sequence-check", "0"}, here).status, 2);
}

}  // namespace
}  // namespace firn::test
