#include "cluster/fleet/checker.hpp"

#include "support/check.hpp"

namespace firn::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

TEST(TheChecker, FindsEveryOverlapOfTwoRunsAndNothingElse) {
  for (std::uint64_t first = 1; first <= 12; ++first) {
    for (std::uint64_t last = first; last <= 12; ++last) {
      Checker checker;
      checker.keep({Series::ids, 5, 8}, 1);
      checker.keep({Series::plain, first, last}, 2);
      checker.keep({Series::ids, first, last}, 2);
      EXPECT_EQ(checker.repeats().size(), first <= 8 && last >= 5 ? 1U : 0U)
          << first << ' ' << last;
      EXPECT_EQ(checker.count(Series::ids), 4 + last - first + 1);
    }
  }
}

TEST(TheChecker, FindsAFallWithinAProcess) {
  Checker checker;
  checker.keep({Series::plain, 10, 19}, 1);
  checker.keep({Series::plain, 1, 2}, 2);
  EXPECT_THAT(checker.falls(), IsEmpty());
  checker.keep({Series::plain, 3, 4}, 1);
  EXPECT_THAT(checker.falls(), ElementsAre(Pair(Series::plain, "process 1 got 3 after 19")));
}

TEST(TheChecker, FindsAStrictNumberThatCameTooLate) {
  Checker checker;
  checker.keep({Series::strict, 3, 3, 10, 20}, 1);
  checker.keep({Series::strict, 2, 2, 15, 40}, 2);
  EXPECT_THAT(checker.falls(), IsEmpty());
  checker.keep({Series::strict, 1, 1, 21, 30}, 3);
  EXPECT_THAT(checker.falls(),
              ElementsAre(Pair(Series::strict, "process 3 got 1 after process 1 had got 3")));
}

}  // namespace
}  // namespace firn::test
