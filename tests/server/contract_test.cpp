// The server against its published descriptions: OpenAPI, Prometheus's rules and the manual.
#include <set>

#include "server/checks.hpp"

namespace firn::test {
namespace {

/// Every word of `text` that starts with "firn_".
std::set<std::string> metric_names_in(const std::string& text) {
  std::set<std::string> names;
  for (std::size_t at = text.find("firn_"); at != std::string::npos;
       at = text.find("firn_", at + 1)) {
    std::string name =
        text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at) - at);
    for (const std::string_view part : {"_bucket", "_sum", "_count"}) {  // Of a histogram.
      if (name.ends_with(part)) name.resize(name.size() - part.size());
    }
    names.insert(name);
  }
  return names;
}

/// From a server that has a sequence in use and has read its pool.
std::string full_metrics() {
  const LockableStore store;
  store.run({"sequence", "create", "orders"});
  const ServeProcess server(store.with({"--host-name", R"(odd"host\name)"}));
  HttpClient client = server.client();
  EXPECT_EQ(client.post("/v1/sequences/orders/next").status, 200);
  EXPECT_TRUE(eventually([&] { return client.metric("firn_pool_free_workers") == 1023; }));
  return client.get("/metrics").body;
}

void expect_success(const Arguments& command, const std::string& input = {}) {
  const Outcome outcome = Process(command, {}, input).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Metrics, PassPromtool) { expect_success({"promtool", "check", "metrics"}, full_metrics()); }

TEST(Metrics, AreTheOnesInTheManual) {
  EXPECT_EQ(metric_names_in(read_file(source_path("docs/monitoring.md"))),
            metric_names_in(full_metrics()));
}

TEST(AlertRules, PassPromtoolAndNameOnlyMetricsThatExist) {
  const std::string rules = source_path("deploy/alerts.yml");
  expect_success({"promtool", "check", "rules", rules});
  const auto named = metric_names_in(read_file(rules));
  EXPECT_GE(named.size(), 8U);
  EXPECT_THAT(named, testing::IsSubsetOf(metric_names_in(full_metrics())));
}

TEST(AlertRules, FireOnABadNodeAndNotOnAGoodOne) {
  expect_success({"promtool", "test", "rules", source_path("tests/server/alerts_test.yml")});
}

TEST(OpenApi, DescribesEveryReply) {
  LockableStore lost_store;
  lost_store.lock();
  const ServeProcess unready(lost_store.with({"--store-timeout", "100ms", "--timeout", "200ms"}),
                             {}, ServeProcess::Until::listening);
  const LockableStore store;
  store.run({"sequence", "create", "orders"});
  store.run({"sequence", "create", "ended", "--max", "1"});
  store.run({"sequence", "next", "ended"});
  const ServeProcess ready(store.with({"--token", "word"}));

  expect_success({"/usr/bin/python3", source_path("tests/server/openapi_conformance.py"),
                  ready.address(), "word", unready.address()});
}

TEST(Status, ShowsTheNodeThePoolAndTheSequences) {
  const LockableStore store;
  store.run({"sequence", "create", "orders", "--max", "1000"});
  const ServeProcess server(store.with({"--host-name", "web-1"}));
  const ServeProcess other(store.with({"--host-name", "web-2"}));
  HttpClient client = server.client();
  client.get("/v1/ids/batch?count=7");
  client.post("/v1/sequences/orders/next?count=3");

  std::string status;
  EXPECT_TRUE(eventually([&] {
    status = client.get("/v1/status").body;
    return status.find(R"({"number":"1","state":"held","host":"web-2")") != std::string::npos;
  })) << status;
  for (const char* part :
       {R"({"ready":true,"state":"ready","problem":null,)", R"("workers":["0"])",
        R"("free":"1022")", R"({"name":"datacenter","bits":5,"shift":17})",
        R"("epoch_ms":1288834974657)", R"("served":{"ids":"7","uuids":"0","sequence_numbers":"3")",
        R"("left":"997")"}) {
    EXPECT_THAT(status, HasSubstr(part));
  }
}

TEST(Status, HidesTheStoresPasswordAndTellsTheCauseOnlyToTheTokensBearer) {
  const std::string address = "127.0.0.1:" + std::to_string(free_port());
  ServeProcess server({"--store", "postgresql://app:s3cret@" + address + "/db", "--token", "word",
                       "--open-timeout", "100ms"},
                      {}, ServeProcess::Until::listening);
  HttpClient client = server.client();
  const std::vector<std::string> bearer = {"Authorization: Bearer word"};
  ASSERT_TRUE(eventually(
      [&] { return client.get("/readyz", bearer).body.find(address) != std::string::npos; }));
  EXPECT_THAT(client.get("/readyz").body, Not(HasSubstr(address)));
  const std::string status = client.get("/v1/status", bearer).body;
  EXPECT_THAT(status, HasSubstr(address));
  EXPECT_THAT(status + server.stop().err, Not(HasSubstr("s3cret")));
}

TEST(Dashboard, IsServedToAllUnderAStrictPolicy) {
  const ServeProcess server({"--token", "word"});
  const HttpReply page = server.client().get("/");
  ASSERT_EQ(page.status, 200);
  EXPECT_EQ(page.body, read_file(source_path("web/dashboard.html")));
  const std::string policy = page.header("content-security-policy");
  EXPECT_THAT(policy, HasSubstr("default-src 'none'; script-src 'sha256-"));
  EXPECT_THAT(policy, Not(HasSubstr("unsafe")));
}

}  // namespace
}  // namespace firn::test
