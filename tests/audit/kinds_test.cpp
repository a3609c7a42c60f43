// Keys other than positive 64-bit ids, and ids in logs.
#include "audit/audit_of.hpp"

namespace firn::audit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(AuditKinds, FindsNegativeIdsThatRepeat) {
  const Report report =
      audit_of({"-5\n5\n-9223372036854775808\n-5\n", "9223372036854775808\n"}).value();
  EXPECT_EQ(report.negative, 3U);
  EXPECT_EQ(report.distinct, 3U);
  ASSERT_EQ(report.listed.size(), 2U);
  EXPECT_EQ(report.listed[0].text, "-5");
  EXPECT_EQ(report.listed[0].cause, Cause::overflow);
  EXPECT_THAT(lines_of(report.listed[0]), ElementsAre(1, 4));
}

TEST(AuditKinds, FindsTheSame128BitsInAnySpelling) {
  const Report report =
      audit_of(
          {"id\n01890a5d-ac96-774b-bcce-b302099a8057\n01890a5d-ac96-774b-bcce-b302099a8058\n7\n",
           "",
           "{01890A5D-AC96-774B-BCCE-B302099A8057}\n01h455vb4pex5vsknk084sn02q\n"
           "user_01h455vb4pex5vsknk084sn02q\n01890a5d-ac96-774b-bcce-b302099a805\n"})
          .value();
  EXPECT_EQ(report.ids, 6U);
  EXPECT_EQ(report.distinct, 3U);
  ASSERT_EQ(report.listed.size(), 1U);
  EXPECT_EQ(report.listed[0].text, "01890a5d-ac96-774b-bcce-b302099a8057");
  EXPECT_THAT(report.listed[0].places,
              ElementsAre(Place{0, 2}, Place{2, 1}, Place{2, 2}, Place{2, 3}));
  EXPECT_THAT(lines_of(report.bad), ElementsAre(4));
}

TEST(AuditKinds, GivesASequencesNumbersNoTimeOrWorker) {
  const Report report =
      audit_of({"7\n8\n7\n"}, {.notation = {.kind = Notation::Kind::numbers}}).value();
  EXPECT_EQ(report.listed.at(0).cause, Cause::counter_reset);
  EXPECT_THAT(format_text(report, 9), testing::Not(HasSubstr("worker")));
}

TEST(AuditKinds, ComparesSerialsAsTheyAreWritten) {
  const std::string text = "serial,total\nA\"1,5\n007,5\n7,5\nB-2,5\nA\"1,5\nB-2,5\n";
  EXPECT_THAT(audit_of({text}).value().bad.listed.at(0).reason, HasSubstr("--from text"));
  const Report report =
      audit_of({text}, {.notation = {.kind = Notation::Kind::text}, .limit = 1}).value();
  EXPECT_EQ(report.distinct, 4U);
  EXPECT_EQ(report.duplicates, 2U);
  ASSERT_EQ(report.listed.size(), 1U);
  EXPECT_THAT(lines_of(report.listed[0]), ElementsAre(2, 6));
  EXPECT_THAT(format_json(report), HasSubstr(R"({"id":"A\"1","count":2,)"));
}

TEST(AuditKinds, PicksIdsOutOfLogLines) {
  using namespace std::string_literals;
  const std::string log = "[12:00:01] made order=71 user=5\nstarted\n\0 order=72, order=71\r\n"s;
  const Report report = audit_of({log}, {.match = "order=([0-9]+)"}).value();
  EXPECT_EQ(report.ids, 3U);
  EXPECT_THAT(lines_of(report.listed.at(0)), ElementsAre(1, 3));

  const Report cut = audit_of({log}, {.match = "order=([0-9])"}).value();
  EXPECT_EQ(cut.duplicates, 0U);
  EXPECT_THAT(cut.bad.listed.at(0).reason, HasSubstr("only a part"));
  for (const char* pattern : {"(", "\\d+"}) {
    EXPECT_TRUE(
        test::failed(audit_of({log}, {.match = pattern}), ErrorCode::invalid_argument, "POSIX"));
  }
}

}  // namespace
}  // namespace firn::audit
