// Whom a server lets in when nobody has told it.
#include "server/checks.hpp"

namespace firn::test {
namespace {

using Headers = std::vector<std::string>;
const std::string browser =
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/140.0";

TEST(Listening, BeyondLoopbackEveryNamespaceNeedsATokenOrToBeOpenOnPurpose) {
  const TempDir directory;
  // A bad worker is noticed after the guard and before anything is bound.
  const auto start = [&](const std::string& config, const Environment& environment = {}) {
    write_file(directory / "firn.toml",
               "listen = ':0'\nsingle_host = true\nworker = 5000\n" + config);
    const Outcome outcome = run_firn({"serve", "--config", directory / "firn.toml"}, environment);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(start(""), HasSubstr("--allow-anonymous"));
  EXPECT_THAT(start("", {{"FIRN_TOKEN", ""}}), HasSubstr("FIRN_TOKEN: it is empty"));
  EXPECT_THAT(start("[namespaces.shop]\ntoken = 'word'"), HasSubstr("--allow-anonymous"));
  EXPECT_THAT(start("[namespaces.default]\ntoken = 'word'\n[namespaces.shop]"),
              testing::AllOf(HasSubstr("namespace shop"), HasSubstr("--allow-anonymous")));
  for (const char* config :
       {"token = 'word'", "allow_anonymous = true",
        "[namespaces.default]\ntoken = 'word'\n[namespaces.shop]\nallow_anonymous = true"}) {
    EXPECT_THAT(start(config), HasSubstr("5000")) << config;
  }
}

TEST(WebPages, OfAnotherSiteGetNothingDone) {
  const LockableStore store;
  store.run({"sequence", "create", "orders"});
  const ServeProcess server(store.with({}));
  HttpClient client = server.client();
  const std::string rebound = "evil.example:" + std::to_string(server.port());

  for (const Headers& headers : std::vector<Headers>{
           {"Origin: https://evil.example"},
           {"Origin: null"},
           {"Origin: http://127.0.0.1:1"},
           {"Origin: " + server.url() + ".evil.example"},
           {"Referer: https://evil.example/" + server.url(), browser},
           {"Sec-Fetch-Site: cross-site"},
           {"Sec-Fetch-Site: same-site"},
           {"Host: " + rebound, "Origin: http://" + rebound},
           {"Host: " + rebound, "Origin: http://" + rebound, "Sec-Fetch-Site: same-origin"},
           {browser}}) {
    for (const char* target :
         {"/v1/ids", "/v1/sequences/orders/range?count=1000000", "/v1/claims"}) {
      EXPECT_TRUE(refused(client.post(target, headers), 403, "forbidden")) << headers[0] << target;
    }
    EXPECT_TRUE(refused(client.get("/api/segment/get/orders", headers), 403, "forbidden"))
        << headers[0];
  }
  for (const char* host :
       {"evil.example", "evil.example.:80", "127.0.0.1.evil.example", "localhost.example"}) {
    for (const char* target : {"/v1/ids", "/v1/status", "/metrics", "/v1/namespaces"}) {
      EXPECT_TRUE(
          refused(client.get(target, {std::string("Host: ") + host, "Authorization: Bearer any"}),
                  403, "forbidden"))
          << host << target;
    }
  }
  EXPECT_EQ(client.post("/v1/sequences/orders/next").body, R"(["1"])");
  EXPECT_EQ(client.metric("firn_ids_total"), 0);
}

TEST(WebPages, OfTheServerItselfAndProgramsAreServed) {
  const ServeProcess server({"--allowed-hosts", "IDs.example.com, shop.example.com"});
  HttpClient client = server.client();
  for (const Headers& headers : std::vector<Headers>{
           {"Origin: " + server.url(), browser},
           {"Referer: " + server.url() + "/", browser},
           {"Sec-Fetch-Site: none", browser},
           {"Host: ids.example.com", "Origin: https://ids.example.com:8443", browser},
           {"Origin: https://shop.example.com", "Sec-Fetch-Site: same-site", browser},
           {"User-Agent: Mozilla/5.0 (Windows NT 10.0; Microsoft Windows 10.0) PowerShell/7.4.1"},
           {"Host: firn:8080"},
           {"Host: firn.ids.svc.cluster.local"},
           {"Host: [::ffff:10.0.0.1]:8080"}}) {
    EXPECT_EQ(client.get("/v1/ids", headers).status, 200) << headers[0];
    EXPECT_EQ(client.post("/v1/ids", headers).status, 200) << headers[0];
  }
  EXPECT_EQ(client.get("/v1/status", {browser}).status, 200);
  EXPECT_EQ(client.post("/v1/ids", {"Host: unlisted.example"}).status, 200);
  EXPECT_EQ(client.get("/readyz", {"Host: unlisted.example"}).status, 200);
}

TEST(WebPages, NeedNoCheckOnceTheyHaveTheToken) {
  const ServeProcess server({"--token", "word"});
  const Headers headers = {"Host: ids.example", "Origin: https://shop.example",
                           "Authorization: Bearer word"};
  for (const char* target : {"/v1/ids", "/metrics"})
    EXPECT_EQ(server.client().get(target, headers).status, 200);
}

}  // namespace
}  // namespace firn::test
