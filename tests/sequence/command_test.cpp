#include <list>

#include "lib/platform/clock.hpp"
#include "sequence/numbers.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

class SequenceCommand : public testing::Test {
 protected:
  Outcome run(Arguments arguments, Environment environment = {}) const {
    arguments.insert(arguments.begin(), "sequence");
    environment["FIRN_STATE_DIR"] = state.path();
    return run_firn(arguments, environment);
  }

  TempDir state;
};

TEST_F(SequenceCommand, EachRunTakesOnlyWhatItPrints) {
  ASSERT_EQ(run({"create", "orders", "--start", "1,000"}).status, 0);
  EXPECT_EQ(run({"next", "orders"}).out, "1000\n");
  EXPECT_EQ(run({"next", "orders", "-n", "2"}).out, "1001\n1002\n");
  EXPECT_EQ(lines_of(run({"next", "orders", "-n", "100001"}).out).back(), "101003");
  ASSERT_EQ(run({"advance", "orders", "--to", "500000"}).status, 0);
  EXPECT_EQ(run({"next", "orders"}).out, "500000\n");
  EXPECT_THAT(run({"list"}).out, testing::ContainsRegex("orders +store +500001"));
}

TEST_F(SequenceCommand, ListsAsJson) {
  run({"create", "a", "--pattern", R"("\{n})", "--max", "9", "--strict"});
  run({"create", "b"});
  EXPECT_EQ(run({"list", "a", "--json"}).out,
            R"({"name":"a","source":"store","next":"1","remaining":"9","start":"1","max":"9",)"
            R"("block":"100","strict":true,"pattern":"\"\\{n}","restart":"never","zone":"UTC",)"
            "\"seconds_left\":null}\n");
}

TEST_F(SequenceCommand, FailuresNameTheirCauseAndSetTheStatus) {
  run({"create", "small", "--max", "2"});
  const auto expect = [&](const Arguments& arguments, int status, const char* words) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << words;
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
    EXPECT_EQ(outcome.out, "");
  };
  expect({"next", "Small"}, 2, "unknown_sequence");
  expect({"next", "small", "-n", "3"}, 1, "sequence_exhausted");
  expect({"create", "small"}, 2, "already exists");
  expect({"create", "a b"}, 2, "not a sequence name");
  expect({"create", "a", "--pattern", "{n}", "--restart", "day"}, 2, "would repeat");
  expect({"create", "a", "--strict", "--block", "5"}, 2, "no blocks");
  expect({"advance", "small"}, 2, "--to");
  expect({"advance", "small", "--to", "0"}, 2, "upward");
  EXPECT_EQ(run({"next", "small", "-n", "2"}).out, "1\n2\n");
}

TEST_F(SequenceCommand, ConcurrentRunsShareOutEveryNumberOnce) {
  run({"create", "orders"});
  std::list<Process> processes;
  for (int i = 0; i < 8; ++i) {
    processes.emplace_back(
        Arguments{firn_path(), "sequence", "next", "orders", "-n", "50", "--timeout", "60s"},
        Environment{{"FIRN_STATE_DIR", state.path()}});
  }
  Numbers all;
  for (Process& process : processes) {
    for (const std::string& line : lines_of(process.wait().out)) all.push_back(std::stoull(line));
  }
  std::sort(all.begin(), all.end());
  EXPECT_EQ(all, from_to(1, 400));
}

TEST_F(SequenceCommand, SerialNumbersSurviveAClockThatGoesBackOverMidnight) {
  run({"create", "invoices", "--pattern", "INV-{yyyy}{MM}{dd}-{n:6}", "--restart", "day", "--zone",
       "America/New_York"});
  SteppedClock clock;
  const auto next_at = [&](const char* time) {
    clock.set_offset(parse_time(time).value() - to_timestamp(wall_now()));
    Environment environment = clock.environment();
    environment["TZ"] = "Asia/Tokyo";
    return run({"next", "invoices"}, environment).out;
  };
  EXPECT_EQ(next_at("2035-07-01 23:50-04:00"), "INV-20350701-000001\n");
  EXPECT_EQ(next_at("2035-07-02 00:10-04:00"), "INV-20350702-000001\n");
  EXPECT_EQ(next_at("2035-07-01 23:50-04:00"), "INV-20350702-000002\n");
}

}  // namespace
}  // namespace firn::test
