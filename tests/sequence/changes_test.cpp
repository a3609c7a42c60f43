// Altering, dropping and advancing a sequence that is in use.
#include <array>
#include <map>
#include <set>

#include "lib/sequence/pattern.hpp"
#include "lib/store/record_fields.hpp"
#include "sequence/numbers.hpp"
#include "support/memory_store.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

class SequenceChanges : public testing::Test {
 protected:
  static Options looking_often(Options options) {
    options.timeout = 60s;
    options.sequences.check = 20ms;
    return options;
  }

  /// It would rewrite the record without the fields that it does not know.
  bool a_reader_of_format_1_refuses_it() const {
    const std::string value = store.records().at("default/sequences/orders");
    return !FieldReader("key", value, 1).finish();
  }

  MemoryStore store;
  Options options = looking_often(store.options());
  Sequences admin = Sequences::open(options).value();
};

TEST_F(SequenceChanges, ARunningProcessFollowsEachChange) {
  const Sequence orders = open_sequence(options, {.max = 10'000});
  const SequenceDefinition& at_first = orders.definition();
  EXPECT_EQ(orders.next_text().value(), "1");

  admin.alter("orders", {.pattern = "ORD-{n:4}", .max = 20'000}).value();
  ASSERT_TRUE(eventually([&] { return orders.definition().max == 20'000; }));
  EXPECT_EQ(orders.next_text().value(), "ORD-0002");
  EXPECT_EQ(at_first.max, 10'000U);

  admin.advance("orders", 15'000).value();
  ASSERT_TRUE(eventually([&] { return orders.status().info.next >= 15'000; }));
  EXPECT_EQ(orders.next().value(), 15'000U);

  admin.alter("orders", {.strict = true}).value();
  ASSERT_TRUE(eventually([&] { return orders.status().info.definition.strict; }));
  // Closed at once, or it could reserve the first block of the sequence that is made below.
  const std::uint64_t elsewhere = Sequence::open(options, "orders")->next().value();
  EXPECT_EQ(orders.next().value(), elsewhere + 1);

  admin.drop("orders").value();
  ASSERT_TRUE(eventually([&] { return !orders.status().ready; }));
  EXPECT_TRUE(failed(orders.next(), ErrorCode::unknown_sequence));
  admin.create("orders").value();
  ASSERT_TRUE(eventually([&] { return orders.status().ready; }));
  EXPECT_EQ(orders.next_text().value(), std::to_string(elsewhere + 2));
  EXPECT_EQ(orders.status().store_regressions, 0U);
}

TEST_F(SequenceChanges, AreInForceAtOnceWhereTheyAreMade) {
  options.sequences.check = 1h;
  Sequences own = Sequences::open(options).value();
  own.create("orders").value();
  EXPECT_EQ(own.get("orders")->next().value(), 1U);
  own.advance("orders", 700).value();
  own.alter("orders", {.pattern = "A{n}"}).value();
  EXPECT_EQ(own.get("orders")->next_text().value(), "A700");

  own.drop("orders").value();
  EXPECT_TRUE(failed(own.get("orders"), ErrorCode::unknown_sequence));
  EXPECT_TRUE(failed(own.alter("orders", {.max = 5000}), ErrorCode::unknown_sequence));
  EXPECT_THAT(own.statuses(), testing::IsEmpty());
  EXPECT_THAT(own.list().value(), testing::IsEmpty());
  const SequenceDefinition later{.start = 9000, .pattern = "B{n}", .zone = "Asia/Tokyo"};
  EXPECT_TRUE(own.create("orders", later).value());
  EXPECT_FALSE(own.create("orders", later).value());
  EXPECT_EQ(own.get("orders")->next_text().value(), "B9000");
}

TEST_F(SequenceChanges, ThatCouldRepeatSomethingAreRefusedAndWriteNothing) {
  const auto refused = [](const auto& result, std::string_view words) {
    return failed(result, ErrorCode::invalid_argument, words);
  };
  admin.create("orders", {.start = 50, .pattern = "A{n}"}).value();
  admin.alter("orders", {.pattern = "B{n}"}).value();
  admin.advance("orders", 100).value();
  const auto before = store.records();
  EXPECT_TRUE(refused(admin.alter("orders", {.pattern = "A1{n}"}), R"(pattern "A{n}")"));
  EXPECT_TRUE(refused(admin.alter("orders", {.pattern = "B{yyyy}{n}"}), R"(pattern "B{n}")"));
  EXPECT_TRUE(refused(admin.alter("orders", {.pattern = "{n"}), "brace"));
  EXPECT_TRUE(refused(admin.alter("orders", {.max = 98}), "up to 99"));
  EXPECT_TRUE(refused(admin.alter("orders", {.max = UINT64_MAX}), "64-bit"));
  EXPECT_TRUE(refused(admin.alter("orders", {.block = 0}), "block"));
  EXPECT_EQ(store.records(), before);

  admin.drop("orders").value();
  EXPECT_TRUE(refused(admin.create("orders", {.pattern = "A1{n}"}), "already given"));
  EXPECT_TRUE(refused(admin.create("orders", {.max = 10}), "up to 99"));
  EXPECT_TRUE(refused(admin.create("orders", {.pattern = "C{yyyy}{n}", .restart = Restart::year}),
                      "restart"));
}

TEST_F(SequenceChanges, TheLongestPatternsFitTheRecordUntilItSaysThatItIsFull) {
  const auto pattern = [](char c) { return c + std::string(124, '#') + "{n}"; };
  admin.create("orders", {.pattern = pattern('a')}).value();
  for (char c = 'b'; c <= 'm'; ++c) admin.alter("orders", {.pattern = pattern(c)}).value();
  EXPECT_LT(store.records().at("default/sequences/orders").size(), 6000U);
  EXPECT_TRUE(failed(admin.alter("orders", {.pattern = pattern('n')}), ErrorCode::invalid_argument,
                     "no more"));
  EXPECT_TRUE(succeeded(admin.alter("orders", {.pattern = pattern('a')})));
}

TEST_F(SequenceChanges, AReaderOfTheFirstFormatRefusesEveryRecord) {
  admin.create("orders").value();
  EXPECT_TRUE(a_reader_of_format_1_refuses_it());
  admin.drop("orders").value();
  EXPECT_TRUE(a_reader_of_format_1_refuses_it());
}

TEST_F(SequenceChanges, DroppingSurvivesALostReply) {
  admin.create("orders").value();
  store.set_fault(MemoryStore::Fault::drop_replies);
  EXPECT_TRUE(succeeded(admin.drop("orders")));
}

TEST_F(SequenceChanges, ManyOpenSequencesAreWatchedWithAFewCalls) {
  constexpr int count = 200;
  options.sequences.check = 500ms;
  Sequences node = Sequences::open(options).value();
  for (int i = 0; i < count; ++i) {
    node.create(std::to_string(i)).value();
    node.get(std::to_string(i))->next().value();
  }
  // Reads of their own would make at least `count` calls between one change and the next.
  std::uint64_t max = 1000;
  EXPECT_TRUE(eventually([&] {
    const std::uint64_t before = store.calls();
    for (int changes = 0; changes < 3; ++changes) {
      admin.alter("7", {.max = ++max}).value();
      EXPECT_TRUE(eventually([&] { return node.get("7")->definition().max == max; }));
    }
    return store.calls() - before < count / 4;
  }));
}

TEST(PatternChanges, EverydayOnesAreAllowed) {
  for (const auto& [from, to] : {std::pair{"INV-{yyyy}-{n:4}", "INV-{yyyy}-{n:6}"},
                                 {"INV-{yyyy}-{n:4}", "INV-{yy}-{n:4}"},
                                 {"INV-{yyyy}-{n:4}", "INV-{yyyy}{MM}-{n:4}"},
                                 {"INV-{yyyy}-{n:4}", "{yyyy}/{n}"},
                                 {"{yyyy}{n:4}", "R{yyyy}{n:4}"}}) {
    for (const Restart restart : {Restart::never, Restart::year}) {
      EXPECT_FALSE(
          Pattern::parse(to, restart)->could_repeat(*Pattern::parse(from, restart), restart))
          << to;
    }
  }
}

TEST(PatternChanges, NoPairThatIsAllowedWritesOneTextForTwoNumbers) {
  const std::array patterns = {"{yy}{n}",     "{yy}{n:2}", "{yy}0{n}",  "{yy}1{n}",
                               "{n}{yy}",     "{yyyy}{n}", "20{yy}{n}", "{yy}-{n}",
                               "{yy}-{n:3}",  "{n}-{yy}",  "{yy}{n}0",  "{yy}{MM}{n}",
                               "{MM}{yy}{n}", "{yy}-0{n}", "{n:2}-{yy}"};
  for (const Restart restart : {Restart::never, Restart::year}) {
    // For each text, the patterns that write it and what for.
    std::map<std::string, std::vector<std::pair<std::size_t, int>>> writers;
    std::vector<Pattern> parsed;
    for (const char* text : patterns) {
      parsed.push_back(Pattern::parse(text, restart).value());
      for (const int year : {2001, 2010, 2011, 2020}) {
        for (const int month : {1, 10}) {
          const auto dated = parsed.back().on(Day(std::chrono::year(year) / month / 1)).value();
          for (int n = 0; n < 130; ++n) {
            std::string written;
            dated.write(n, written);
            const int issue = restart == Restart::never ? n : year * 1000 + n;
            writers[written].emplace_back(parsed.size() - 1, issue);
          }
        }
      }
    }
    std::set<std::pair<std::size_t, std::size_t>> clashes;
    for (const auto& [text, all] : writers) {
      for (const auto& [a, first] : all) {
        for (const auto& [b, second] : all) {
          if (first != second) clashes.emplace(a, b);
        }
      }
    }
    EXPECT_GT(clashes.size(), 20U);
    for (const auto& [a, b] : clashes) {
      EXPECT_TRUE(parsed[a].could_repeat(parsed[b], restart)) << patterns[a] << " " << patterns[b];
    }
  }
}

}  // namespace
}  // namespace firn::test
