#include <random>

#include "audit/audit_of.hpp"

namespace firn::audit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string column_of(std::uint64_t count, const std::function<std::uint64_t(std::uint64_t)>& id) {
  std::string text;
  for (std::uint64_t row = 0; row < count; ++row) text += std::to_string(id(row)) + "\n";
  return text;
}

constexpr std::uint64_t tweet = 1050118621198921728;

TEST(AuditRounding, NamesFloatingPointAndCountsNone) {
  const Report report =
      audit_of({"1.0501E+18\n1,0501E+18\n1.0501e18\n1050118621198921728.0\n12.0\n"}).value();
  EXPECT_THAT(lines_of(report.rounded), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(report.ids, 1U);
  EXPECT_EQ(report.duplicates, 0U);
}

TEST(AuditRounding, NamesAColumnCutTo15Digits) {
  const std::string cut =
      column_of(500, [](auto row) { return (tweet + row * 4096) / 10000 * 10000; });
  const std::string whole =
      "1050118621198920000\n" + column_of(9, [](auto row) { return tweet + row; });
  const Report report = audit_of({cut, whole}, {.limit = 3}).value();
  EXPECT_EQ(report.rounded.count, 500U);
  EXPECT_THAT(lines_of(report.rounded), ElementsAre(1, 2, 3));
  EXPECT_THAT(report.rounded.listed[0].reason, HasSubstr("15 digits"));
  EXPECT_EQ(report.files[0].ids, 0U);
  EXPECT_EQ(report.ids, 10U);
  EXPECT_EQ(report.workers.at(0).ids + report.workers.at(1).ids, 10U);
  EXPECT_EQ(report.duplicates, 0U);

  EXPECT_EQ(audit_of({cut}, {.query = {.exact = true}}).value().ids, 500U);
}

TEST(AuditRounding, NamesTwoCutValuesAndCutValuesAmongWholeOnes) {
  EXPECT_EQ(audit_of({"1050118621198920000\n1050118621198920000\n"}).value().rounded.count, 2U);
  const Report report = audit_of({column_of(1000, [](auto row) {
                          return row % 50 == 0 ? tweet / 10000 * 10000 : tweet + row * 2 + 1;
                        })}).value();
  EXPECT_EQ(report.rounded.count, 20U);
  EXPECT_EQ(report.duplicates, 0U);
}

TEST(AuditRounding, NamesAColumnThatWentThroughJavaScript) {
  const Report report = audit_of({"[1050118621198921700,1050118621198921700,1050118621198921900,"
                                  "1050118621198922000,1050118621198922100]"})
                            .value();
  EXPECT_EQ(report.rounded.count, 5U);
  EXPECT_EQ(report.duplicates, 0U);
  EXPECT_THAT(report.rounded.listed.at(0).reason, HasSubstr("JavaScript"));
}

TEST(AuditRounding, DoubtsDuplicatesWhereADoubleHoldsEveryId) {
  const auto id = [](std::uint64_t row) { return tweet + (row / 2 << 22) + row % 2; };
  const Report report =
      audit_of({column_of(400, [&](auto row) { return std::uint64_t(double(id(row))); })}).value();
  EXPECT_EQ(report.duplicates, 200U);
  EXPECT_THAT(format_text(report, 1), HasSubstr("or rounding: a double"));
  EXPECT_THAT(format_json(report), HasSubstr(R"("maybe_rounded":true)"));

  const std::string repeated = column_of(400, id) + column_of(1, id);
  EXPECT_FALSE(audit_of({repeated}).value().listed.at(0).maybe_rounded);
}

TEST(AuditRounding, CountsTrueIdsThatEndInZeros) {
  std::mt19937_64 random(1);
  const std::vector<std::string> columns = {
      column_of(30'000, [](auto row) { return tweet + row; }),
      column_of(30'000, [&](auto) { return tweet + (random() >> 34 << 22); }),
      column_of(30'000, [&](auto) { return 1'000'000'000'000'000 + (random() >> 14); }),
      // One id a day, from a worker for which they all end in 0000.
      column_of(1000,
                [](auto row) { return tweet / 2'560'000 * 2'560'000 + (row * 86'400'000 << 22); }),
  };
  for (const std::string& column : columns) {
    EXPECT_EQ(audit_of({column}).value().rounded.count, 0U) << column.substr(0, 60);
  }

  const std::string repeated = "1050118621198920000\n1050118621198920000\n" + columns[0];
  EXPECT_THAT(lines_of(audit_of({repeated}).value().listed.at(0)), ElementsAre(1, 2));
}

}  // namespace
}  // namespace firn::audit
