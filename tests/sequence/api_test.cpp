#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "sequence/numbers.hpp"
#include "support/files.hpp"
#include "support/memory_store.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

class SequenceApi : public testing::Test {
 protected:
  SequenceApi() { options.timeout = 60s; }

  MemoryStore store;
  Options options = store.options();
};

TEST_F(SequenceApi, EveryKindOfCallCountsOnFromTheStart) {
  const Sequence orders = open_sequence(options, {.start = 0, .block = 3});
  EXPECT_EQ(orders.next().value(), 0U);
  EXPECT_EQ(take(orders, 1000), from_to(1, 1000));
  EXPECT_EQ(orders.range(1'000'000).value(), (NumberRange{1001, 1'001'000}));
  EXPECT_EQ(orders.next_text().value(), "1001001");
  EXPECT_EQ(orders.fill({}).value(), 0U);
  EXPECT_TRUE(failed(orders.range(0), ErrorCode::invalid_argument));
  EXPECT_TRUE(failed(orders.range(UINT64_MAX), ErrorCode::invalid_argument));
  EXPECT_EQ(orders.status().issued, 1'001'002U);
}

TEST_F(SequenceApi, ARangeNeverSpansAnotherProcesssBlock) {
  const Sequence orders = open_sequence(options);
  const Sequence other = open_sequence(options);
  EXPECT_EQ(orders.next().value(), 1U);
  EXPECT_EQ(other.next().value(), 101U);
  EXPECT_EQ(orders.range(150).value(), (NumberRange{201, 350}));
}

TEST_F(SequenceApi, RefusesAtTheMaximumAndLosesNothingOnTheWay) {
  for (const std::uint64_t max : {std::uint64_t{INT32_MAX}, max_sequence_number}) {
    const Sequence orders =
        open_sequence(options, {.start = max - 9, .max = max}, std::to_string(max));
    EXPECT_EQ(take(orders, 6), from_to(max - 9, max - 4));
    Numbers five(5);
    EXPECT_TRUE(failed(orders.fill(five), ErrorCode::sequence_exhausted, "only 4 left"));
    EXPECT_TRUE(failed(orders.range(max_sequence_number), ErrorCode::sequence_exhausted));
    EXPECT_EQ(orders.range(4).value(), (NumberRange{max - 3, max}));
    const auto past_the_end = orders.next();
    ASSERT_TRUE(failed(past_the_end, ErrorCode::sequence_exhausted, "no numbers left"));
    EXPECT_FALSE(past_the_end.error().retry_after());
  }
}

TEST_F(SequenceApi, TryCallsNeverWaitAndStartTheRefill) {
  const Sequence orders = open_sequence(options);
  store.set_fault(MemoryStore::Fault::hung);
  const auto early = orders.try_next();
  ASSERT_TRUE(failed(early, ErrorCode::store_unavailable));
  EXPECT_TRUE(early.error().retry_after());
  store.set_fault(MemoryStore::Fault::none);
  ASSERT_TRUE(eventually([&] { return orders.status().in_hand > 0; }));

  store.set_fault(MemoryStore::Fault::down);
  EXPECT_EQ(orders.try_next_text().value(), "1");
  EXPECT_TRUE(failed(orders.try_range(500), ErrorCode::store_unavailable));
  Numbers numbers(500);
  numbers.resize(orders.try_fill(numbers).value());
  EXPECT_EQ(numbers, from_to(2, 100));
}

TEST_F(SequenceApi, ACallFailsAtItsDeadlineAndLaterOnesWorkAgain) {
  open_sequence(options);
  options.timeout = 100ms;
  const Sequence orders = Sequence::open(options, "orders").value();
  for (const auto fault : {MemoryStore::Fault::down, MemoryStore::Fault::drop_replies}) {
    store.set_fault(fault);
    EXPECT_TRUE(failed(orders.next(), ErrorCode::store_unavailable, "no numbers in time"));
  }
  ASSERT_TRUE(eventually([&] { return orders.status().problem.has_value(); }));
  EXPECT_FALSE(orders.status().ready);
  store.set_fault(MemoryStore::Fault::none);
  EXPECT_TRUE(eventually([&] { return orders.next().has_value(); }));
  EXPECT_TRUE(orders.status().ready);
}

TEST_F(SequenceApi, WithoutPrefetchItTakesOnlyWhatItNeeds) {
  options.sequences.prefetch = false;
  const Sequence orders = open_sequence(options);
  const std::uint64_t writes = store.writes();
  EXPECT_EQ(take(orders, 7), from_to(1, 7));
  EXPECT_EQ(open_sequence(options).next().value(), 8U);
  EXPECT_EQ(store.writes() - writes, 2U);
}

TEST_F(SequenceApi, ACleanEndLeavesNoGap) {
  for (std::uint64_t run = 0; run < 3; ++run) {
    EXPECT_EQ(take(open_sequence(options), 500), from_to(500 * run + 1, 500 * run + 500));
  }
  const Sequence orders = open_sequence(options);
  ASSERT_TRUE(succeeded(orders.next()));
  EXPECT_TRUE(succeeded(orders.close()));
  EXPECT_TRUE(failed(orders.next(), ErrorCode::closed));
  EXPECT_TRUE(failed(orders.reopen(), ErrorCode::closed));
  EXPECT_TRUE(succeeded(orders.close()));
}

TEST_F(SequenceApi, ReopeningNeitherUsesNorReleasesTheOriginalsNumbers) {
  const Sequence orders = open_sequence(options);
  EXPECT_EQ(orders.next().value(), 1U);
  ASSERT_TRUE(succeeded(orders.reopen()));
  ASSERT_TRUE(succeeded(orders.close()));
  EXPECT_GE(open_sequence(options).next().value(), 101U);
}

TEST_F(SequenceApi, ARestartingSequenceGivesOnlyText) {
  const Sequence serials =
      open_sequence(options, {.pattern = "{yyyy}-{n:4}", .restart = Restart::year});
  EXPECT_THAT(serials.next_text().value(), testing::MatchesRegex("20..-0001"));
  Numbers two(2);
  EXPECT_TRUE(failed(serials.next(), ErrorCode::invalid_argument, "bare numbers repeat"));
  EXPECT_TRUE(failed(serials.fill(two), ErrorCode::invalid_argument));
  EXPECT_TRUE(failed(serials.try_range(2), ErrorCode::invalid_argument));
}

TEST_F(SequenceApi, ADamagedRecordIsRefusedAndLeftAlone) {
  open_sequence(options, {.start = 50});
  const MemoryStore::Records good = store.records();
  for (const auto& [field, damage] : {std::pair{"ceiling=50", "ceiling=49"},
                                      {"ceiling=50", "ceiling=x"},
                                      {"ceiling=50", ""},
                                      {"period=0", "period=7"},
                                      {"block=100", "block=0"},
                                      {"restart=never", "restart=day"}}) {
    MemoryStore::Records records = good;
    std::string& value = records.at("default/sequences/orders");
    value.replace(value.find(field), std::string_view(field).size(), damage);
    store.restore(records);
    EXPECT_TRUE(failed(Sequence::open(options, "orders"), ErrorCode::store_unavailable)) << damage;
    EXPECT_EQ(store.records(), records);
  }
}

TEST_F(SequenceApi, ForkedChildrenNeitherUseNorReleaseTheirParentsNumbers) {
  const TempDir directory;
  Options embedded;
  embedded.store = "sqlite:" + directory / "firn.db";
  embedded.timeout = 60s;
  Sequences sequences = Sequences::open(embedded).value();
  sequences.create("orders").value();
  const Sequence orders = sequences.get("orders").value();
  Numbers all = take(orders, 1);

  for (int i = 0; i < 3; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      // The first only closes; the others use the inherited handle and the inherited catalogue.
      std::string text;
      for (int n = 0; n < 20 && i > 0; ++n) {
        text += (i == 1 ? orders : sequences.get("orders").value()).next_text().value() + "\n";
      }
      write_file(directory / "numbers", text);
      _exit(orders.close() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
    std::istringstream lines(read_file(directory / "numbers"));
    for (std::uint64_t number = 0; lines >> number;) all.push_back(number);
  }
  EXPECT_EQ(orders.next().value(), 2U);
  append(all, take(orders, 500));
  EXPECT_EQ(all.size(), 541U);
  EXPECT_TRUE(all_differ(all));
}

}  // namespace
}  // namespace firn::test
