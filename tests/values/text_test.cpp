#include <firn/options.hpp>

#include "lib/registry/records.hpp"
#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"
#include "lib/text/text_reader.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

constexpr ErrorCode bad_text = ErrorCode::invalid_argument;

TEST(IdText, WritesTheThreeForms) {
  const Id id(1050118621198921728);
  EXPECT_EQ(id.to_string(), "1050118621198921728");
  EXPECT_EQ(id.to_string(TextForm::hex), "0e92c5527c95b000");
  EXPECT_EQ(Id(UINT64_MAX).to_string(TextForm::base32), "FZZZZZZZZZZZZ");
  EXPECT_EQ(Id(32 * 18 + 27).to_string(TextForm::base32), "00000000000JV");
  EXPECT_EQ(Id::parse("00000000000jv", TextForm::base32).value(), Id(603));
}

TEST(IdText, RefusesOverflowAndOtherSpellings) {
  EXPECT_TRUE(failed(Id::parse("18446744073709551616"), bad_text, "64 bits"));
  EXPECT_TRUE(failed(Id::parse("007"), bad_text, "leading zeros"));
  EXPECT_TRUE(failed(Id::parse("-7"), bad_text, "negative"));
  for (const char* text : {"", "+7", " 7", "7 ", "0x7", "7.0"})
    EXPECT_FALSE(Id::parse(text)) << text;
  EXPECT_TRUE(failed(Id::parse("G000000000000", TextForm::base32), bad_text, "64 bits"));
  for (const char* text : {"000000000000U", "000000000000I", "000000000000O", "000000000000"}) {
    EXPECT_FALSE(Id::parse(text, TextForm::base32)) << text;
  }
  EXPECT_TRUE(failed(Id::parse("ff", TextForm::hex), bad_text, "16 digits"));
}

TEST(IdText, ExplainsASpreadsheetsRounding) {
  for (const char* text : {"1.0501E+18", "1,0501E+18", "1.05011862119892e18", "1E+18"}) {
    EXPECT_TRUE(failed(Id::parse(text), bad_text, "spreadsheet")) << text;
  }
}

TEST(TimeText, TakesDatesWithOrWithoutTimeAndZone) {
  for (const char* text :
       {"2025-01-31", "2025/1/31", "2025-01-31 00:00", "2025-01-31T00:00:00Z",
        "2025-01-31t01:00:00+01:00", "2025-01-30 19:00:00.000999-05", " 2025-01-31 05:30 +0530 ",
        "2025-01-31 00:00:00 UTC", "2025-01-31 12:00 AM", "1738281600000"}) {
    EXPECT_EQ(format_time(parse_time(text).value()), "2025-01-31T00:00:00.000Z") << text;
  }
  EXPECT_EQ(format_time(parse_time("2016-12-31T23:59:60.5Z").value()), "2016-12-31T23:59:59.500Z");
}

TEST(TimeText, RefusesWhatItWouldHaveToGuess) {
  EXPECT_TRUE(failed(parse_time("01/02/2025"), bad_text, "year first"));
  EXPECT_TRUE(failed(parse_time("2025-01-31 10:00 EST"), bad_text, "offset"));
  EXPECT_TRUE(failed(parse_time("2025-02-29"), bad_text, "no such day"));
  EXPECT_TRUE(failed(parse_time("2025-01-31 24:00"), bad_text, "no such day"));
  EXPECT_TRUE(failed(parse_time("1738281600"), bad_text, "1738281600000"));
  EXPECT_TRUE(failed(parse_time("20250131"), bad_text, "2025-01-31"));
  EXPECT_TRUE(failed(parse_time("1738281600000000"), bad_text, "micro"));
}

TEST(DurationText, NeedsAUnit) {
  EXPECT_EQ(parse_duration("1h 30min").value().count(), 5'400'000);
  EXPECT_EQ(parse_duration("1.5 s").value().count(), 1500);
  EXPECT_EQ(parse_duration("0").value().count(), 0);
  EXPECT_TRUE(failed(parse_duration("2"), bad_text, "unit"));
  EXPECT_TRUE(failed(parse_duration("0.5ms"), bad_text, "whole number"));
  EXPECT_TRUE(failed(parse_duration("99999999999999999d"), bad_text, "ten years"));
  EXPECT_FALSE(parse_duration("-2s"));
}

TEST(Quote, KeepsTextOnOneLineAndOutOfTheTerminal) {
  EXPECT_EQ(quote("caf\u00e9\n\x1b[2J\xff"), "\"caf\u00e9\\x0a\\x1b[2J\\xff\"");
  EXPECT_LT(quote(std::string(10'000, 'x')).size(), 200U);
}

TEST(LineReader, NamesALineThatIsTooLong) {
  LineReader reader(bytes_from_memory("ok\nmuch too long\n"), 4);
  EXPECT_EQ(reader.next_line().value(), "ok");
  EXPECT_TRUE(failed(reader.next_line(), bad_text, "line 2"));
}

TEST(StoreUrl, TakesEveryPart) {
  const StoreUrl url = StoreUrl::parse("MySQL://app:p%2Fw@d@a:1,[::1]:2,c/shop/?x=%20").value();
  EXPECT_EQ(url.scheme, "mysql");
  EXPECT_EQ(url.user, "app");
  EXPECT_EQ(url.password, "p/w@d");
  ASSERT_EQ(url.endpoints.size(), 3U);
  EXPECT_EQ(url.endpoints[1].to_string(), "[::1]:2");
  EXPECT_EQ(url.endpoints[2].port, 0);
  EXPECT_EQ(url.path, "shop");
  EXPECT_EQ(url.parameters.at("x"), " ");
}

TEST(StoreUrl, NeverShowsAPassword) {
  for (const char* url :
       {"mysql://app:hunter2@db:x/shop", "mysql://app:a/b?hunter2@db:x", "app:hunter2@db",
        "mysql://app:%hunter2@db", "postgresql://db:x/shop?password=a@hunter2",
        "mysql://app:hunter2password=x@db:x", "mysql://app:hunter2"}) {
    EXPECT_THAT(redact_url(url), testing::Not(testing::HasSubstr("hunter2")));
    EXPECT_THAT(StoreUrl::parse(url).error().message(),
                testing::Not(testing::HasSubstr("hunter2")));
  }
  EXPECT_EQ(redact_url("etcd://a:2379,b:2379/ids"), "etcd://a:2379,b:2379/ids");
  EXPECT_EQ(redact_url("mysql://app:pw@db:3306/shop"), "mysql://app:***@db:3306/shop");
}

TEST(Records, AHostNameStaysText) {
  const WorkerRecord record{.ceiling = 7, .token = "t", .host = "a ceiling=0\n\u00e9%"};
  const WorkerRecord read = WorkerRecord::decode("k", record.encode()).value();
  EXPECT_EQ(read.host, record.host);
  EXPECT_EQ(read.ceiling, 7U);
}

TEST(Records, ADamagedOrNewerOneIsRefused) {
  const std::string value = WorkerRecord().encode();
  EXPECT_TRUE(succeeded(WorkerRecord::decode("k", value + " added_later=1")));
  EXPECT_TRUE(failed(WorkerRecord::decode("k", value.substr(0, 20)), ErrorCode::store_unavailable,
                     "damaged"));
  EXPECT_TRUE(failed(WorkerRecord::decode("k", "firn=2 anything"), ErrorCode::store_unavailable,
                     "upgrade firn"));
}

}  // namespace
}  // namespace firn::test
