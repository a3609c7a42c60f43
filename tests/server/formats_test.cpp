// Text forms over HTTP, against the command's answers.
#include <csignal>

#include <firn/public_id.hpp>

#include "server/checks.hpp"

namespace firn::test {
namespace {

const std::vector<std::string> as_lines = {"Accept: text/plain"};
const std::vector<std::string> with_token = {"Accept: text/plain", "Authorization: Bearer word"};

std::string said_by(const Arguments& command) {
  const Outcome outcome = run_firn(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(Formats, WriteIdsInHexAndBase32AlsoAfterAWait) {
  const ServeProcess server({"--layout", slow_layout});
  HttpClient client = server.client();
  for (const auto& [name, form] : {std::pair{"hex", TextForm::hex}, {"base32", TextForm::base32}}) {
    const std::string query = std::string("?format=") + name;
    const std::string one = client.post("/v1/ids" + query).body;
    const Id id(std::stoull(one.substr(one.rfind(':') + 1)));
    EXPECT_EQ(one, R"({"id":")" + id.to_string(form) + R"(","idNumeric":)" + id.to_string() + "}");

    const auto lines = lines_of(client.get("/v1/ids/batch" + query + "&count=40", as_lines).body);
    ASSERT_EQ(lines.size(), 40U);
    EXPECT_TRUE(rising(lines));
    EXPECT_GT(Id::parse(lines.front(), form).value(), id);
  }
  for (const std::string query :
       {"format=roman", "format=", "prefix=ord", "format=public&prefix=a"}) {
    EXPECT_TRUE(refused(client.post("/v1/ids?" + query), 400, "invalid_argument")) << query;
  }
  EXPECT_EQ(client.metric("firn_ids_total"), 82);
}

TEST(Formats, WriteUlidsAndTypeIds) {
  const ServeProcess server;
  HttpClient client = server.client();
  EXPECT_THAT(client.get("/v1/uuids?format=ulid&count=2").body,
              testing::MatchesRegex(R"(\["0[0-9A-Z]{25}","0[0-9A-Z]{25}"\])"));
  const auto lines =
      lines_of(client.get("/v1/uuids?format=typeid&prefix=user&count=50", as_lines).body);
  EXPECT_TRUE(rising(lines));
  EXPECT_THAT(lines.at(49), testing::MatchesRegex("user_0[0-9a-z]{25}"));
  for (const std::string query : {"format=ulid&version=4", "format=typeid&prefix=A", "prefix=a"}) {
    EXPECT_TRUE(refused(client.get("/v1/uuids?" + query), 400, "invalid_argument")) << query;
  }
}

TEST(Decoding, GivesTheCommandsAnswers) {
  const ServeProcess server;
  HttpClient client = server.client();
  for (const std::string pasted :
       {"1050118621198921728", "'1050118621198921728', 17\r\n", "id\n5\n", "id\r5\r6\r",
        R"({"id":"1050118621198921728","idNumeric":1050118621198921728})", R"(["17","18"])",
        "[\n  {\"id\" : 1050118621198921729}\n]", "017F22E2-79B0-7CC3-98C4-DC0C0C07398F",
        "01ARYZ6S41TSV4RRFFQ69G5FAV", "user_01h455vb4pex5vsknk084sn02q",
        "1,050,118,621,198,920,000", "0X4B5A9C9BC00", "1.0501E+18", R"({"id":1.0501e18})"}) {
    const Outcome command = run_firn({"decode", "--json"}, {}, pasted);
    const HttpReply reply = client.send({"POST", "/v1/decode", {}, pasted});
    if (command.status != 0) {
      EXPECT_TRUE(refused(reply, 400, "invalid_argument")) << pasted;
      continue;
    }
    std::string array = '[' + command.out;
    std::ranges::replace(array, '\n', ',');
    array.back() = ']';
    EXPECT_EQ(reply.body, array) << pasted;
  }
  EXPECT_TRUE(
      refused(client.send({"POST", "/v1/decode", {}, std::string(20'000, ' ')}), 413, "too_large"));
}

class PublicIdRoutes : public testing::Test {
 protected:
  PublicIdRoutes() { write_file(keys, PublicIds::make_key().value()); }

  std::string in_public(const std::string& number) const {
    return said_by(
        {"convert", number, "--to", "public", "--prefix", "ord", "--public-key-file", keys});
  }

  TempDir directory;
  std::string keys = directory / "keys";
  LockableStore store;
};

TEST_F(PublicIdRoutes, ATokensBearerMakesAndReversesThemAcrossARotation) {
  store.run({"sequence", "create", "orders", "--start", "7", "--pattern", "N-{n}"});
  ServeProcess server(store.with({"--token", "word", "--public-key-file", keys}));
  HttpClient client = server.client();
  const std::string query = "?format=public&prefix=ord";

  const std::string one = client.post("/v1/ids" + query, {with_token.back()}).body;
  const std::string number = std::to_string(std::stoull(one.substr(one.rfind(':') + 1)));
  const std::string text = lines_of(in_public(number)).at(0);
  EXPECT_EQ(one, R"({"id":")" + text + R"(","idNumeric":)" + number + "}");
  const std::string next = "/v1/sequences/orders/next";
  EXPECT_EQ(client.post(next + "?format=public&prefix=Ord", with_token).status, 400);
  EXPECT_EQ(client.post(next + query + "&count=2", with_token).body,
            in_public("7") + in_public("8"));
  EXPECT_EQ(client.get("/v1/convert/" + text).status, 401);
  EXPECT_EQ(client.get("/v1/convert/" + text + "?prefix=usr", with_token).status, 400);

  write_file(keys, PublicIds::make_key().value() + '\n' + read_file(keys));
  server.process().signal(SIGHUP);
  const std::string renewed = in_public(number);
  ASSERT_NE(renewed, text + '\n');
  EXPECT_TRUE(eventually([&] {
    return client.get("/v1/convert/" + number + "?to=public&prefix=ord", with_token).body ==
           renewed;
  }));
  EXPECT_EQ(client.get("/v1/convert/" + text, with_token).body, number + '\n');
}

TEST_F(PublicIdRoutes, WithoutATokenNothingRevealsTheNumber) {
  const ServeProcess server({"--public-key-file", keys});
  HttpClient client = server.client();
  EXPECT_THAT(client.post("/v1/ids?format=public&prefix=ord").body,
              testing::MatchesRegex(R"(\{"id":"ord_[0-9a-z]{18}"\})"));
  const std::string text = lines_of(in_public("42")).at(0);
  for (const std::string& target :
       {text, text + "?from=public", std::string("42?to=public&prefix=ord")}) {
    EXPECT_TRUE(refused(client.get("/v1/convert/" + target), 403, "forbidden")) << target;
  }
  EXPECT_EQ(client.get("/v1/ids/" + text + "?format=public&prefix=ord").status, 400);
  EXPECT_EQ(client.get("/v1/convert/42?to=hex").body, R"({"id":"000000000000002a"})");
}

}  // namespace
}  // namespace firn::test
