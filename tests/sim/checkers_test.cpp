// Each checker is shown a history that is right, and then the ones that it exists to catch.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "tools/sim/checkers/witness.hpp"

namespace firn::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Actor first_owner{0, 1};
constexpr Actor second_owner{1, 2};

class Checkers : public testing::Test {
 public:
  static std::string record(std::uint64_t ceiling, const char* token, std::uint64_t revision) {
    return fmt::format("firn=1 ceiling={} token={} revision={}", ceiling, token, revision);
  }
  CounterWrite apply(Actor writer, std::uint64_t ceiling, const char* token) {
    return witness.applied(writer, key, record(ceiling, token, ++revisions)).value();
  }
  void grant(Actor writer, std::uint64_t ceiling, const char* token) {
    witness.acknowledged(apply(writer, ceiling, token));
  }
  Issue ids(Actor caller, std::uint64_t first, std::uint64_t count = 1) {
    return {
        .call = witness.begin_call(caller, 0s), .first = first, .count = count, .position = first};
  }
  void issue(Actor caller, std::uint64_t first, std::uint64_t count = 1) {
    witness.issued(ids(caller, first, count));
  }

  static constexpr std::string_view key = "default/workers/0";
  std::uint64_t revisions = 0;
  std::set<std::string> failed;
  Witness witness{
      2, OrderPromise{.one_number_a_tick = true},
      [this](std::string_view checker, const std::string&) { failed.emplace(checker); }};
};

TEST_F(Checkers, PassAClaimARenewalAReleaseAndASuccessor) {
  grant(first_owner, 10, "a");
  apply(first_owner, 20, "a");
  grant(first_owner, 30, "a");
  issue(first_owner, 1, 24);
  witness.closing(first_owner);
  grant(first_owner, 25, "a");
  grant(second_owner, 40, "b");
  issue(second_owner, 25, 15);
  EXPECT_THAT(failed, IsEmpty());
}

TEST_F(Checkers, I1CatchesAnIdBeforeItsAcknowledgement) {
  grant(first_owner, 10, "a");
  apply(first_owner, 20, "a");
  issue(first_owner, 9, 2);
  EXPECT_THAT(failed, ElementsAre("I1"));
}

TEST_F(Checkers, I1CatchesAWindowThatOutlivesAReopen) {
  grant(first_owner, 10, "a");
  issue({0, 1, 1}, 5);
  EXPECT_THAT(failed, ElementsAre("I1"));
}

TEST_F(Checkers, I2CatchesAFallingCeiling) {
  grant(first_owner, 10, "a");
  grant(first_owner, 9, "a");
  EXPECT_THAT(failed, ElementsAre("I2"));
}

TEST_F(Checkers, I2CatchesAValueThatCouldComeTwice) {
  grant(first_owner, 10, "a");
  --revisions;
  grant(first_owner, 20, "a");
  EXPECT_THAT(failed, ElementsAre("I2"));
}

TEST_F(Checkers, I3CatchesAReleaseOfAnIssuedId) {
  grant(first_owner, 10, "a");
  issue(first_owner, 5);
  witness.closing(first_owner);
  grant(first_owner, 5, "a");
  EXPECT_THAT(failed, ElementsAre("I3"));
}

TEST_F(Checkers, I3CatchesAnIdAfterTheRelease) {
  grant(first_owner, 10, "a");
  witness.closing(first_owner);
  grant(first_owner, 5, "a");
  issue(first_owner, 5);
  EXPECT_THAT(failed, ElementsAre("I3"));
}

TEST_F(Checkers, I3CatchesAReleaseBelowTheClaim) {
  grant(first_owner, 10, "a");
  grant(second_owner, 20, "b");
  witness.closing(second_owner);
  grant(second_owner, 9, "b");
  EXPECT_THAT(failed, ElementsAre("I3"));
}

TEST_F(Checkers, I3CatchesAReleaseOfAnothersRecord) {
  grant(first_owner, 10, "a");
  grant(second_owner, 20, "b");
  witness.closing(first_owner);
  grant(first_owner, 15, "c");
  EXPECT_THAT(failed, ElementsAre("I3"));
}

TEST_F(Checkers, I4CatchesATokenThatIsUsedAgain) {
  grant(first_owner, 10, "a");
  grant(second_owner, 20, "b");
  grant(first_owner, 30, "a");
  EXPECT_THAT(failed, ElementsAre("I4"));
}

TEST_F(Checkers, I4CatchesAnUnknownOutcomeTakenForAWin) {
  apply(first_owner, 10, "a");
  witness.unknown_outcome(first_owner, key, record(10, "a", 1));
  issue(first_owner, 5);
  EXPECT_THAT(failed, ElementsAre("I1", "I4"));
}

TEST_F(Checkers, I5AllowsOverlappingCallsEitherOrderAndNoOthers) {
  grant(first_owner, 10, "a");
  const Issue slow = ids(first_owner, 3);
  issue(first_owner, 4);
  witness.issued(slow);
  EXPECT_THAT(failed, IsEmpty());
  issue(first_owner, 2);
  EXPECT_THAT(failed, ElementsAre("I5"));
}

TEST_F(Checkers, I5CatchesANewNumberInTheSameTick) {
  grant(first_owner, 10, "a");
  witness.acknowledged(
      witness.applied(first_owner, "default/workers/1", record(10, "b", 1)).value());
  for (const std::uint64_t number : {0, 1}) {
    Issue one = ids(first_owner, 3 + number);
    one.counter = number;
    one.tick = 7;
    witness.issued(one);
  }
  EXPECT_THAT(failed, ElementsAre("I5"));
}

TEST_F(Checkers, I6CatchesAnIdInAnotherLayout) {
  witness.applied(first_owner, "default/namespace", "firn=1 layout=one");
  grant(first_owner, 10, "a");
  Issue one = ids(first_owner, 1);
  one.layout = "another";
  witness.issued(one);
  EXPECT_THAT(failed, ElementsAre("I6"));
}

TEST_F(Checkers, LivenessIsNotSatisfiedByAnOldWindow) {
  grant(first_owner, 10, "a");
  witness.liveness().on_faults_stopped(0s);
  grant(second_owner, 20, "b");
  issue(second_owner, 10);
  issue(first_owner, 1);
  EXPECT_TRUE(witness.liveness().works(1));
  EXPECT_FALSE(witness.liveness().judge(1min));
  EXPECT_TRUE(witness.liveness().judge(Liveness::patience));
  EXPECT_THAT(failed, ElementsAre("liveness"));
}

TEST(SeenIds, AgreesWithASetOfEveryId) {
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  for (const std::uint64_t step : {1, 4}) {
    SeenIds seen;
    std::set<std::uint64_t> every;
    for (int i = 0; i < 2000; ++i) {
      const std::uint64_t first = random() % 10'000;
      const std::uint64_t count = 1 + random() % 12;
      std::vector<std::uint64_t> repeated;
      for (std::uint64_t id = first; id < first + count * step; id += step) {
        if (!every.insert(id).second) repeated.push_back(id);
      }
      const SeenIds::Repeats repeats = seen.add(first, count, step);
      ASSERT_EQ(repeats.count, repeated.size());
      ASSERT_TRUE(repeated.empty() || repeats.lowest == repeated.front());
    }
  }
}

}  // namespace
}  // namespace firn::sim
