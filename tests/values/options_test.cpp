#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include <firn/options.hpp>

#include "lib/options/namespaces.hpp"
#include "lib/registry/pool.hpp"
#include "support/check.hpp"
#include "support/files.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

class Settings : public testing::Test {
 protected:
  void TearDown() override {
    for (const std::string& name : variables_) unsetenv(name.c_str());
  }

  void set_variable(const std::string& name, const std::string& value) {
    variables_.push_back(name);
    setenv(name.c_str(), value.c_str(), 1);
  }

  Result<Options> load(std::string_view toml, const SettingValues& flags = {}) {
    write_file(directory_ / "firn.toml", toml);
    return Options::from_environment(flags, directory_ / "firn.toml");
  }

  std::string beside_the_file(const std::string& name) const { return directory_ / name; }

 private:
  TempDir directory_;
  std::vector<std::string> variables_;
};

TEST_F(Settings, AFlagBeatsAVariableWhichBeatsTheFile) {
  set_variable("FIRN_MAX_SKEW", "2s");
  set_variable("FIRN_RESERVE", "2s\r");
  const Options options =
      load("burst_lead = '1s'\nmax_skew = '1s'\nreserve = '1s'", {{"max-skew", "3s"}}).value();
  EXPECT_EQ(options.burst_lead, 1s);
  EXPECT_EQ(options.reserve, 2s);
  EXPECT_EQ(options.max_skew, 3s);
}

TEST_F(Settings, TheDefaultStoreIsInTheStateDirectory) {
  set_variable("XDG_STATE_HOME", "/state");
  EXPECT_EQ(load("").value().store, "sqlite:/state/firn/firn.db");
  EXPECT_EQ(load("state_dir = '/elsewhere'").value().store, "sqlite:/elsewhere/firn.db");
  EXPECT_EQ(Options().store, "");
}

TEST_F(Settings, PathsInTheFileDoNotDependOnTheWorkingDirectory) {
  EXPECT_EQ(load("store = 'sqlite:ids.db'").value().store, "sqlite:" + beside_the_file("ids.db"));
  EXPECT_EQ(load("state_dir = 'var'").value().store, "sqlite:" + beside_the_file("var/firn.db"));
  EXPECT_EQ(load("token_file = 'token'").value().server.token_file, beside_the_file("token"));
  EXPECT_EQ(load("listen = 'unix:s'").value().server.listen, "unix:" + beside_the_file("s"));
  EXPECT_EQ(load("listen = 'unix:@s'").value().server.listen, "unix:@s");
  EXPECT_EQ(load("store = 'sqlite:/ids.db'").value().store, "sqlite:/ids.db");
  EXPECT_EQ(load("", {{"store", "sqlite:ids.db"}}).value().store, "sqlite:ids.db");
}

TEST_F(Settings, ATildeIsTheHomeDirectoryEvenWithoutTheVariable) {
  set_variable("HOME", "");
  const std::string home = getpwuid(geteuid())->pw_dir;
  EXPECT_EQ(load("store = 'SQLite:~/ids.db'").value().store, "sqlite:" + home + "/ids.db");
  EXPECT_EQ(load("listen = 'unix:~/s'").value().server.listen, "unix:" + home + "/s");
  EXPECT_EQ(load("", {{"listen", "unix:~/s"}}).value().server.listen, "unix:" + home + "/s");
  EXPECT_EQ(load("", {{"store_ca", "~/ca"}}).value().store_ca, home + "/ca");
}

constexpr std::string_view two_teams = R"(
    lanes = 2
    token = "shared"
    [sequences.orders]
    source = "leaf"
    [namespaces.web]
    layout = "js53"
    token_file = "web.tokens"
    [namespaces.billing.sequences.invoices]
    source = "tddl"
    dao = "group"
    dscount = 2)";

TEST_F(Settings, ASectionGoesOverTheFleetsSettings) {
  const Options fleet = load(two_teams).value();
  const Options web = namespace_options(fleet, "web").value();
  EXPECT_EQ(web.layout.name(), "js53");
  EXPECT_EQ(web.lanes, 2U);
  EXPECT_EQ(web.server.token, "");
  EXPECT_EQ(web.server.token_file, beside_the_file("web.tokens"));
  EXPECT_THAT(web.sequences.tables, testing::IsEmpty());

  const Options billing = namespace_options(fleet, "billing").value();
  EXPECT_EQ(billing.layout.name(), "twitter");
  EXPECT_EQ(billing.server.token, "shared");
  ASSERT_THAT(billing.sequences.tables, testing::ElementsAre(testing::Key("invoices")));
  EXPECT_EQ(billing.sequences.tables.at("invoices").dao, "group");
  EXPECT_EQ(billing.sequences.tables.at("invoices").dscount, 2U);
}

TEST_F(Settings, AProgramThatNamesANamespaceGetsItsSection) {
  set_variable("FIRN_LAYOUT", "discord");
  EXPECT_EQ(load(two_teams, {{"namespace", "web"}}).value().layout.name(), "js53");
  EXPECT_EQ(load(two_teams, {{"namespace", "web"}, {"layout", "leaf"}}).value().layout.name(),
            "leaf");
  EXPECT_EQ(load(two_teams, {{"namespace", "other"}}).value().layout.name(), "discord");
}

TEST_F(Settings, ADeeplyNestedFileIsRefusedAndALongListOfHostsIsNot) {
  std::string key = "a";
  for (int i = 0; i < 200'000; ++i) key += ".a";
  for (const std::string& toml : {key + " = 1", "[" + key + "]", "a = {" + key + " = 1}",
                                  "a = " + std::string(200'000, '[')}) {
    EXPECT_TRUE(failed(load(toml), ErrorCode::invalid_argument, "line 1"));
  }
  std::string hosts = "10.0.0.1";
  for (int i = 0; i < 50; ++i) hosts += ",10.0.0.1";
  EXPECT_TRUE(succeeded(load("store = 'etcd://" + hosts + "' #" + std::string(300, '.'))));
}

TEST_F(Settings, TakesTomlsOwnTypes) {
  const Options options = load(R"(
    worker = 17
    workers = [1, "16-31"]
    spread = false
    [sequences."*"]
    source = "tddl"
    databases = ["mysql://a/shop", "mysql://b/shop"]
    password_file = "/run/secrets/shop"
    block = 100)")
                              .value();
  EXPECT_EQ(options.worker, Worker(17));
  EXPECT_EQ(options.workers.to_string(), "1,16-31");
  EXPECT_FALSE(options.spread);
  EXPECT_EQ(options.sequences.tables.at("*").databases.size(), 2U);
  EXPECT_EQ(options.sequences.tables.at("*").password_file, "/run/secrets/shop");
  EXPECT_EQ(options.sequences.tables.at("*").block, 100U);
}

TEST_F(Settings, ReadsAFileAsPeopleSaveIt) {
  const std::string text = "# ids\r\nworker = 5\r\n";
  std::string utf16 = "\xff\xfe";
  for (char c : text) utf16.append({c, '\0'});
  for (const std::string& saved :
       {text, "\xef\xbb\xbf" + text, utf16, std::string("#\rworker\u00a0= 5\r")}) {
    EXPECT_EQ(load(saved).value().worker, Worker(5));
  }
}

TEST_F(Settings, AFaultIsNamedWithItsLine) {
  for (const auto& [toml, words] : std::vector<std::pair<std::string, std::string>>{
           {"\nrollback_tolerence = '2s'",
            "line 2: there is no setting \"rollback_tolerence\"; did you mean rollback_tolerance?"},
           {"reserve = 10", "line 1: reserve: \"10\" is not a duration: it needs a unit"},
           {"reserve = 10s", "quotes"},
           {"worker = -1", "auto, host or a number"},
           {"lanes = 4294967297", "too large"},
           {"token = ''", "empty"},
           {"namespace = '../x'", "cannot name a namespace"},
           {"[server]\nlisten = ':80'", "no section"},
           {"[sequences.a]\nworker = 1", "line 2: worker is a setting"},
           {"[namespaces.a]\nlisten = ':80'", "line 2: listen is the same for all namespaces"},
           {"[namespaces.a]\nlanes = 'two'", "line 2: lanes"},
           {"[namespaces.'../a']", "cannot name a namespace"},
           {"[sequences.a]\nsorce = 'leaf'", "did you mean source"},
           {std::string(2'000'000, ' '), "larger than"}}) {
    EXPECT_TRUE(failed(load(toml), ErrorCode::invalid_argument, words));
  }
}

TEST_F(Settings, ASyntaxErrorDoesNotRepeatASecret) {
  EXPECT_THAT(load("token = trhunter2").error().message(), testing::Not(testing::HasSubstr("trh")));
}

TEST_F(Settings, AMisspeltVariableIsRefusedAndThoseOfKubernetesAreNot) {
  set_variable("FIRN_PORT", "tcp://10.0.0.1:8080");
  set_variable("FIRN_STORE_PORT", "tcp://10.0.0.7:2379");
  set_variable("FIRN_STORE_PORT_2379_TCP_ADDR", "10.0.0.7");
  set_variable("FIRN_SERVICE_HOST", "10.0.0.1");
  EXPECT_TRUE(succeeded(load("")));
  set_variable("FIRN_STROE", "etcd://a");
  EXPECT_TRUE(failed(load(""), ErrorCode::invalid_argument, "did you mean store"));
}

TEST_F(Settings, DatacenterAndWorkersNarrowThePool) {
  const auto pool = [&](std::string_view toml) {
    return worker_pool(load(toml).value()).value().to_string();
  };
  EXPECT_EQ(pool(""), "0-1023");
  EXPECT_EQ(pool("datacenter = 2"), "64-95");
  EXPECT_EQ(pool("datacenter = 2\nworkers = '16-31'"), "80-95");
  EXPECT_EQ(pool("datacenter = 2\nworker = 3\nlanes = 2"), "67-68");
}

TEST_F(Settings, ANumberIsNeverReducedToFit) {
  for (const auto& [toml, words] : std::vector<std::pair<std::string, std::string>>{
           {"worker = 1024", "0..1023"},
           {"worker = 1023\nlanes = 2", "0..1023"},
           {"datacenter = 1\nworker = 32", "0..31"},
           {"datacenter = 32", "0..31"},
           {"datacenter = 1\nlayout = 'sonyflake'", "datacenter"},
           {"worker = 3\nworkers = '16-31'", "outside workers"},
           {"lanes = 2\nlayout = 'sonyflake'", "lowest field"},
           {"lanes = 33\nlayout = 'js53'", "the pool has 32"},
           {"lanes = 0", "from 1"},
           {"reserve = '0'", "reserve must be"},
           {"layout = 'mastodon'", "only decodes"}}) {
    EXPECT_TRUE(
        failed(check_generator_options(load(toml).value()), ErrorCode::invalid_argument, words));
  }
}

}  // namespace
}  // namespace firn::test
