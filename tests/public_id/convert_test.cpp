#include <firn/uuid_text.hpp>

#include "public_id/vectors.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

using testing::HasSubstr;

std::string converted(Arguments arguments, const std::string& input = {}) {
  arguments.insert(arguments.begin(), "convert");
  const Outcome outcome = run_firn(arguments, {}, input);
  return outcome.status == 0 ? outcome.out : "refused: " + outcome.err;
}

TEST(UuidText, GivesTheSharedVectors) {
  const auto rows = vectors("uuid_texts.tsv");
  ASSERT_FALSE(rows.empty());
  for (const auto& row : rows) {
    for (std::size_t form = 0; form < 3; ++form) {
      const UuidText read = UuidText::parse(row[form]).value();
      EXPECT_EQ(read.uuid.to_string(), row[0]);
      EXPECT_EQ(read.to_string().value(), row[form]);
      EXPECT_EQ(read.time()->time_since_epoch().count(), std::stoll(row[3]));
    }
  }
}

TEST(UuidText, AForeignUlidHasItsTimeInEitherCase) {
  EXPECT_EQ(UuidText::parse("01aryz6s41tsv4rrffq69g5fav").value().to_json(),
            R"({"id":"01ARYZ6S41TSV4RRFFQ69G5FAV","format":"ulid",)"
            R"("uuid":"01563df3-6481-d676-4c61-efb99302bd5b","time":"2016-07-30T22:36:16.385Z",)"
            R"("unix_ms":1469918176385})");
}

TEST(UuidText, RefusesWhatTheSpecificationsDo) {
  const std::string digits = "01h455vb4pex5vsknk084sn02q";
  for (const std::string& text :
       {"8" + digits.substr(1), "i" + digits.substr(1), "_" + digits, "User_" + digits,
        "user__" + digits, "user1_" + digits, std::string(64, 'a') + "_" + digits,
        "user_" + digits + "0", "user_8" + digits.substr(1), "user_01H" + digits.substr(3)}) {
    EXPECT_TRUE(failed(UuidText::parse(text), ErrorCode::invalid_argument, "is not a")) << text;
  }
}

TEST(Convert, GoesBetweenTheFormsOfAnId) {
  EXPECT_EQ(converted({"1050118621198921728", "--to", "hex"}), "0e92c5527c95b000\n");
  EXPECT_EQ(converted({"0e92c5527c95b000", "--to", "base32"}), "0X4P5A9Y9BC00\n");
  EXPECT_EQ(converted({"0x4p5a9y9bc00", "42"}), "1050118621198921728\n42\n");
  EXPECT_EQ(converted({"1000000000000000", "--from", "hex"}), "1152921504606846976\n");
  EXPECT_THAT(converted({"42", "--to", "ulid"}), HasSubstr("has 64 bits"));
  EXPECT_THAT(converted({"1.0501E+18"}), HasSubstr("spreadsheet"));
}

TEST(Convert, AStreamKeepsItsLinesAndOneForm) {
  EXPECT_EQ(converted({"--to", "hex"}, "1\r\n\r\n 2"), "0000000000000001\n\n0000000000000002\n");
  EXPECT_EQ(converted({}, "000000000000000a\n1000000000000000\n"), "10\n1152921504606846976\n");
  EXPECT_THAT(converted({}, "1000000000000000\n000000000000000a\n"),
              HasSubstr("line 2: \"000000000000000a\" is not decimal; for hex, give --from hex"));
  EXPECT_THAT(converted({"0000000000000010"}), HasSubstr("may be decimal or hex"));
}

TEST(Convert, GivesEachRowOfAColumnALine) {
  EXPECT_EQ(converted({"--to", "hex", "--column", "order_id"},
                      "user_id,order_id\n7,\"1\"\n7,NULL\n,\n7,2\n\n"),
            "0000000000000001\n\n\n0000000000000002\n");
  EXPECT_THAT(converted({}, "1,2\n3,4\n"), HasSubstr("choose with --column"));
  EXPECT_THAT(converted({}, "order_code\n1\n"), HasSubstr("give it as --column"));
  EXPECT_THAT(converted({"order_id"}), HasSubstr("holds no id"));
}

TEST(Convert, MakesAndReversesPublicIdsWithAKeyThatTheCommandMade) {
  const TempDir directory;
  const std::string keys = "--public-key-file=" + directory / "keys";
  const std::string key = run_firn({"keygen"}).out;
  EXPECT_THAT(key, testing::MatchesRegex("[0-9a-f]{64}\n"));
  EXPECT_NE(key, run_firn({"keygen"}).out);
  write_file(directory / "keys", key);

  const std::string text = converted({"1042", "--to", "public", "--prefix", "ord", keys});
  EXPECT_THAT(text, testing::MatchesRegex("ord_[0-9a-z]{18}\n"));
  EXPECT_EQ(converted({"--to", "decimal", keys}, text), "1042\n");
  EXPECT_EQ(converted({keys}, "public_id,n\n\"" + lines_of(text).at(0) + "\",5\n"), "1042\n");
  EXPECT_THAT(converted({"42", "--from", "public", keys}), HasSubstr("no prefix"));
  EXPECT_THAT(converted({"--prefix", "user", keys}, text), HasSubstr("does not have the prefix"));
  EXPECT_THAT(converted({}, text), HasSubstr("set public_key_file"));
  EXPECT_THAT(converted({"1042", "--to", "public", keys}), HasSubstr("needs a prefix"));
}

TEST(Convert, TheUuidCommandRefusesAPrefixOrVersionThatTheFormLacks) {
  EXPECT_THAT(run_firn({"uuid", "--prefix", "user"}).err, HasSubstr("only a TypeID"));
  EXPECT_THAT(run_firn({"uuid", "--format", "ulid", "--version", "4"}).err, HasSubstr("its time"));
}

}  // namespace
}  // namespace firn::test
