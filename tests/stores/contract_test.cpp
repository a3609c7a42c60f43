// What include/firn/store.hpp demands, of every store.
#include <atomic>
#include <thread>

#include "stores/fixture.hpp"

namespace firn::test {
namespace {

class Contract : public StoreTest {
 protected:
  std::unique_ptr<Store> another() const { return open_store(shared_url(GetParam())); }

  std::unique_ptr<Store> store = another();
  std::string directory = fresh_name();
  std::string key = directory + "/key";
};

TEST_P(Contract, WhatWasNeverWrittenIsEmpty) {
  EXPECT_EQ(value_of(*store, key), "(none)");
  EXPECT_THAT(store->list(directory, patiently()).value(), testing::IsEmpty());
  EXPECT_EQ(swap_outcome(*store, key, "anything", "new"), "lost");
  EXPECT_EQ(value_of(*store, key), "(none)");
}

TEST_P(Contract, ARecordIsMadeOnce) {
  EXPECT_EQ(swap_outcome(*store, key, {}, "first"), "won");
  EXPECT_EQ(swap_outcome(*store, key, {}, "second"), "lost");
  EXPECT_EQ(value_of(*another(), key), "first");
}

TEST_P(Contract, ASwapComparesEveryByte) {
  ASSERT_EQ(swap_outcome(*store, key, {}, "10 a"), "won");
  for (const char* near_miss : {"10 A", "10 a ", " 10 a", "10", "10 _", "%", "010 a"}) {
    EXPECT_EQ(swap_outcome(*store, key, near_miss, "wrong"), "lost") << near_miss;
  }
  EXPECT_EQ(swap_outcome(*store, key, "10 a", "11 a"), "won");
  EXPECT_EQ(swap_outcome(*store, key, "10 a", "12 a"), "lost");
  EXPECT_EQ(value_of(*store, key), "11 a");
}

TEST_P(Contract, KeysAreCaseSensitive) {
  ASSERT_EQ(swap_outcome(*store, directory + "/a", {}, "lower"), "won");
  ASSERT_EQ(swap_outcome(*store, directory + "/A", {}, "upper"), "won");
  EXPECT_EQ(value_of(*store, directory + "/a"), "lower");
}

TEST_P(Contract, TheLongestKeyAndValuesOfAnyLengthComeBackWhole) {
  key += "/_.:@-";
  key.resize(255, 'k');
  std::string text = "'; DROP TABLE firn_records; --\\";
  while (text.size() < 8192) text += static_cast<char>(' ' + text.size() % 95);
  std::optional<std::string> before;
  for (const std::size_t size : {1, 2, 3, 511, 512, 513, 8191, 8192}) {
    const std::string value = text.substr(0, size);
    ASSERT_EQ(swap_outcome(*store, key, before, value), "won");
    EXPECT_EQ(value_of(*store, key), value);
    before = value;
  }
}

TEST_P(Contract, AListingHoldsOneDirectoryOnly) {
  for (const char* name :
       {"/a_b/1", "/a_b/z", "/a_b/deeper/1", "/a_b0", "/a_b.x/1", "/a_bc/1", "/axb/1", "/A_B/1"}) {
    ASSERT_EQ(swap_outcome(*store, directory + name, {}, name), "won");
  }
  EXPECT_THAT(store->list(directory + "/a_b", patiently()).value(),
              testing::UnorderedElementsAre(Record{directory + "/a_b/1", "/a_b/1"},
                                            Record{directory + "/a_b/z", "/a_b/z"}));
}

TEST_P(Contract, TheDirectoriesAreTheFirstSegmentsEachOnce) {
  directory += "-";  // So that no other name starts with it.
  for (const char* name : {"/a", "/b/1", "/b/2", "0/a", ".x/deep/er", "_alone"}) {
    ASSERT_EQ(swap_outcome(*store, directory + name, {}, "value"), "won");
  }
  auto names = another()->directories(patiently());
  ASSERT_TRUE(succeeded(names));
  std::erase_if(*names, [&](const std::string& name) { return !name.starts_with(directory); });
  EXPECT_THAT(*names, testing::UnorderedElementsAre(directory, directory + "0", directory + ".x",
                                                    directory + "_alone"));
}

TEST_P(Contract, OfRivalSwapsExactlyOneWins) {
  constexpr int last = 60;
  std::atomic<int> wins = 0;
  const auto count_up = [&](int rival) {
    const auto own = another();
    for (;;) {
      const auto seen = own->read(key, patiently());
      ASSERT_TRUE(succeeded(seen));
      const int next = *seen ? std::stoi(**seen) + 1 : 1;
      if (next > last) return;
      const auto outcome =
          own->swap(key, *seen, std::to_string(next) + " by " + std::to_string(rival), patiently());
      ASSERT_TRUE(succeeded(outcome));
      if (*outcome == Swap::won) ++wins;
    }
  };
  {
    std::array<std::jthread, 6> rivals;
    for (int i = 0; auto& rival : rivals) rival = std::jthread(count_up, i++);
  }
  EXPECT_EQ(wins, last);
}

TEST_P(Contract, ItsClockWasReadDuringTheCall) {
  const auto before = std::chrono::system_clock::now();
  const auto time = store->now(patiently()).value();
  const auto after = std::chrono::system_clock::now();
  ASSERT_EQ(time.has_value(), GetParam() != "sqlite");
  if (!time) return;
  EXPECT_GT(time->time + time->resolution, before);
  EXPECT_LE(time->time, after);
}

TEST_P(Contract, OnlyZooKeeperHasNodes) {
  EXPECT_EQ(store->nodes() != nullptr, GetParam() == "zookeeper");
}

INSTANTIATE_TEST_SUITE_P(Stores, Contract, all_stores(), store_name);

}  // namespace
}  // namespace firn::test
