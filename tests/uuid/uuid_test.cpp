#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <vector>

#include <firn/uuid.hpp>

#include "lib/platform/clock.hpp"
#include "lib/uuid/millisecond_gate.hpp"
#include "lib/uuid/random_bits.hpp"
#include "lib/uuid/stamps.hpp"
#include "support/check.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

template <typename T>
bool strictly_rising(const std::vector<T>& values) {
  return std::adjacent_find(values.begin(), values.end(), std::greater_equal()) == values.end();
}

TEST(Uuid, ReadsTheTimeOfTheExamplesInRfc9562) {
  for (const auto& [text, version] : {std::pair{"C232AB00-9414-11EC-B3C8-9F6BDECED846", 1},
                                      std::pair{"1EC9414C-232A-6B00-B3C8-9F6BDECED846", 6},
                                      std::pair{"017F22E2-79B0-7CC3-98C4-DC0C0C07398F", 7}}) {
    const Uuid uuid = Uuid::parse(text).value();
    EXPECT_EQ(uuid.version(), version);
    EXPECT_EQ(uuid.time(), Timestamp(1645557742000ms)) << text;
  }
}

TEST(Uuid, DecodesToJsonWithATimeOnlyIfItHasOne) {
  EXPECT_EQ(Uuid::parse("017F22E2-79B0-7CC3-98C4-DC0C0C07398F")->to_json(),
            R"({"id":"017f22e2-79b0-7cc3-98c4-dc0c0c07398f","version":7,)"
            R"("time":"2022-02-22T19:22:22.000Z","unix_ms":1645557742000})");
  EXPECT_EQ(Uuid::parse("919108f7-52d1-4320-9bac-f847db4148a8")->to_json(),
            R"({"id":"919108f7-52d1-4320-9bac-f847db4148a8","version":4})");
  EXPECT_EQ(Uuid().to_json(), R"({"id":"00000000-0000-0000-0000-000000000000","version":0})");
  // Microsoft's variant has other fields in those bits.
  EXPECT_FALSE(Uuid::parse("c232ab00-9414-11ec-c3c8-9f6bdeced846")->time());
}

TEST(Uuid, ReadsTimesAtBothEndsOfTheField) {
  EXPECT_THAT(Uuid::parse("00000000-0000-1000-8000-000000000000")->to_json(),
              testing::HasSubstr(R"("time":"1582-10-15T00:00:00.000Z")"));
  EXPECT_THAT(Uuid::parse("ffffffff-ffff-7fff-bfff-ffffffffffff")->to_json(),
              testing::HasSubstr("10889-08-02T05:31:50.655Z"));
}

TEST(Uuid, ReadsTheFormsThatPeoplePaste) {
  const std::string plain = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f";
  for (const std::string& text : {"{" + plain + "}", "URN:uuid:" + plain, " " + plain + "\r\n",
                                  std::string("017F22E279B07CC398C4DC0C0C07398F")}) {
    EXPECT_EQ(Uuid::parse(text).value().to_string(), plain);
  }
}

TEST(Uuid, RefusesAnythingElse) {
  for (const char* text :
       {"", "{", "{}", "017f22e2-79b0-7cc3-98c4-dc0c0c07398",
        "017f22e2-79b0-7cc3-98c4-dc0c0c07398g", "017f22e279-b0-7cc3-98c4-dc0c0c07398f",
        "017f22e2-79b07cc398c4dc0c0c07398", "{017f22e2-79b0-7cc3-98c4-dc0c0c07398f",
        "1050118621198921728"}) {
    EXPECT_TRUE(failed(Uuid::parse(text), ErrorCode::invalid_argument, "not a UUID")) << text;
  }
}

TEST(Uuid, Version7RisesAndBearsTheTimeOfTheCall) {
  const Timestamp before = to_timestamp(wall_now());
  std::vector<Uuid> uuids(100'000);
  ASSERT_TRUE(succeeded(fill_uuid_v7(uuids)));
  for (int i = 0; i < 10'000; ++i) uuids.push_back(uuid_v7().value());
  EXPECT_TRUE(strictly_rising(uuids));
  EXPECT_GE(uuids.front().time(), before);
  EXPECT_LE(uuids.back().time(), to_timestamp(wall_now()));
  EXPECT_EQ(uuids.back().version(), 7);
}

TEST(Uuid, TheWallClockIsReadAgainWhenTheMillisecondEndsOrTheCounterGoesBack) {
  struct Clock {
    std::uint64_t counter() const { return counts; }
    static std::uint64_t counts_in(Duration span) { return span.count(); }
    WallTime wall() const { return time; }

    std::uint64_t counts;
    WallTime time;
  };
  MillisecondGate gate;
  EXPECT_EQ(gate.now(Clock{5000, WallTime(8ms - 100ns)}), 7);
  EXPECT_EQ(gate.now(Clock{5099, WallTime(1h)}), 7);
  EXPECT_EQ(gate.now(Clock{5100, WallTime(8ms)}), 8);
  EXPECT_EQ(gate.now(Clock{10, WallTime(60ms)}), 60);
}

TEST(Uuid, AFullCounterCarriesIntoTheTimeAndNeverWraps) {
  UuidStamps stamps;
  Stash stash;
  const auto highest = [] { return UINT64_MAX; };
  std::vector<std::uint64_t> taken;
  taken.reserve(1000);
  for (int i = 0; i < 1000; ++i) taken.push_back(stamps.take(stash, 5000, 4096, highest));
  EXPECT_TRUE(strictly_rising(taken));
  EXPECT_EQ(taken.front() >> UuidStamps::counter_bits, 5000U);
  EXPECT_EQ(taken.back() >> UuidStamps::counter_bits, 5004U);
  EXPECT_EQ(stamps.take(stash, 6000, 1, highest) >> UuidStamps::counter_bits, 6000U);
}

TEST(Uuid, StampsRiseThroughARollback) {
  UuidStamps stamps;
  Stash stash;
  std::vector<std::uint64_t> taken;
  for (const std::int64_t time : {9000, 9001, 2000, -5, 9001, 9002}) {
    taken.push_back(stamps.take(stash, time, 1, [] { return std::uint64_t{0}; }));
  }
  EXPECT_TRUE(strictly_rising(taken));
}

TEST(Uuid, StampsRiseAcrossThreadsWithLongStreaksAndKeepUpWithTheClock) {
  UuidStamps stamps;
  std::array<Stash, 2> threads;
  std::vector<std::uint64_t> taken;
  for (std::uint64_t call = 0; call < 20'000; ++call) {
    const std::uint64_t time = 5000 + call / 3001;
    const std::uint64_t count = call % 7 == 0 ? 5 : 1;
    const std::uint64_t first =
        stamps.take(threads[call / 700 % 2], std::int64_t(time), count, [] { return UINT64_MAX; });
    ASSERT_EQ(first >> UuidStamps::counter_bits, time);
    for (std::uint64_t i = 0; i < count; ++i) taken.push_back(first + i);
  }
  EXPECT_TRUE(strictly_rising(taken));
  EXPECT_GT(taken.back() - taken[taken.size() - 2000], 1999U) << "no stash was ever left unused";
}

TEST(Uuid, Version4FixesSixBitsAndVariesTheRest) {
  std::vector<Uuid> uuids(2000);
  ASSERT_TRUE(succeeded(fill_uuid_v4(uuids)));
  uuids.push_back(uuid_v4().value());
  Uuid::Bytes ever_set{};
  Uuid::Bytes always_set = Uuid::parse(std::string(32, 'f'))->bytes();
  for (const Uuid& uuid : uuids) {
    for (std::size_t i = 0; i < 16; ++i) {
      ever_set[i] |= uuid.bytes()[i];
      always_set[i] &= uuid.bytes()[i];
    }
  }
  EXPECT_EQ(Uuid(ever_set).to_string(), "ffffffff-ffff-4fff-bfff-ffffffffffff");
  EXPECT_EQ(Uuid(always_set).to_string(), "00000000-0000-4000-8000-000000000000");
  EXPECT_EQ(std::set(uuids.begin(), uuids.end()).size(), uuids.size());
}

TEST(Uuid, AForkedChildRepeatsNoneOfItsParents) {
  const auto make = [] {
    std::array<Uuid, 200> uuids;
    fill_uuid_v4(std::span(uuids).first(100)).value();
    fill_uuid_v7(std::span(uuids).last(100)).value();
    return uuids;
  };
  auto uuids = make();  // The buffer now holds bits that a child could replay.
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  for (int i = 0; i < 3; ++i) {
    const pid_t child = fork();
    if (child == 0) _exit(write(ends[1], make().data(), sizeof uuids) == sizeof uuids ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
  // The last six bytes are random in both versions.
  std::set<std::string> tails;
  for (const Uuid& uuid : make()) tails.insert(uuid.to_string().substr(24));
  for (int i = 0; i < 3; ++i) {
    ASSERT_EQ(read(ends[0], uuids.data(), sizeof uuids), static_cast<ssize_t>(sizeof uuids));
    for (const Uuid& uuid : uuids) tails.insert(uuid.to_string().substr(24));
  }
  EXPECT_EQ(tails.size(), 4 * uuids.size());
}

TEST(Uuid, AfterReopeningASnapshotsBitsAreNotReplayed) {
  RandomBits bits;
  const auto next = [&] {
    bits.make_current(1);
    return bits.take();
  };
  next();
  RandomBits snapshot = bits;
  ASSERT_EQ(next(), snapshot.take());
  reopen_uuids();
  EXPECT_NE(next(), snapshot.take());
}

TEST(Uuid, CopiesOfAProcessPartWaysInTheNextSecond) {
  RandomBits bits;
  bits.make_current(1);
  bits.take();
  RandomBits copy = bits;
  ASSERT_EQ(bits.take(), copy.take());
  bits.make_current(2);
  copy.make_current(2);
  EXPECT_NE(bits.take(), copy.take());
}

TEST(UuidCommand, PrintsEitherVersion) {
  const auto lines = lines_of(run_firn({"uuid", "-n", "5000"}).out);
  ASSERT_EQ(lines.size(), 5000U);
  EXPECT_TRUE(strictly_rising(lines));
  EXPECT_EQ(Uuid::parse(lines.back()).value().version(), 7);
  EXPECT_EQ(Uuid::parse(run_firn({"uuid", "--version", "4"}).out).value().version(), 4);
  EXPECT_EQ(run_firn({"uuid", "--version", "5"}).status, 2);
  EXPECT_EQ(run_firn({"uuid", "-n", "many"}).status, 2);
}

}  // namespace
}  // namespace firn::test
