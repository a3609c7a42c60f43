// Slips in the settings, each of which would start a second store.
#include <filesystem>

#include "support/check.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

class Slips : public testing::Test {
 protected:
  Outcome run_in(const std::string& directory, const Arguments& arguments,
                 Environment environment = {}) const {
    std::filesystem::create_directories(home / directory);
    Arguments command = {"env", "-C", home / directory, firn_path()};
    command.insert(command.end(), arguments.begin(), arguments.end());
    environment.emplace("XDG_STATE_HOME", home / "state");
    return Process(command, environment).wait();
  }

  void expect_refusal(const Outcome& outcome, const std::string& words) const {
    EXPECT_EQ(outcome.status, 2) << words;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
    EXPECT_FALSE(std::filesystem::exists(home / "state/firn/firn.db")) << words;
  }

  TempDir home;
};

TEST_F(Slips, AnEmptyValueIsNotTheDefault) {
  for (const std::string name :
       {"FIRN_STORE", "FIRN_CONFIG", "FIRN_STATE_DIR", "FIRN_NAMESPACE", "FIRN_WORKER"}) {
    expect_refusal(run_in(".", {"next"}, {{name, ""}}), name + ": it is empty");
  }
  for (const std::string flag : {"--store", "--config", "--state-dir", "--namespace", "--worker"}) {
    expect_refusal(run_in(".", {"next", flag, ""}), flag + ": it is empty");
    expect_refusal(run_in(".", {"next", flag + "=", "-n", "1"}), flag + ": it is empty");
  }
  const Environment empty = {{"FIRN_STORE", ""}, {"FIRN_RESERVE", ""}};
  EXPECT_EQ(run_in(".", {"next", "--store", "sqlite:" + home / "ids.db"}, empty).status, 0);
}

TEST_F(Slips, AMisnamedVariableIsNotPassedOver) {
  const std::string url = "sqlite:" + home / "ids.db";
  for (const std::string name : {"FIRN_STORE_URL", "FIRN_URL", "FIRN_DATABASE_URL", "FIRN_DSN",
                                 "FIRN_SHARED", "FIRN_CONFIG_FILE", "FIRN_WORKER_ID"}) {
    expect_refusal(run_in(".", {"next"}, {{name, url}}), name);
  }
  // A program may keep the address of its server there.
  const Environment server = {{"FIRN_URL", "http://ids.example"}};
  expect_refusal(run_in(".", {"sequence", "create", "orders"}, server), "FIRN_URL");
  EXPECT_EQ(run_in(".", {"decode", "1"}, server).status, 0);
  EXPECT_EQ(
      run_in(".", {"next", "--store", url}, {{"FIRN_STORE_URL", url}, {"FIRN_URL", url}}).status,
      0);
}

TEST_F(Slips, ARelativePathMakesNoSecondStoreUnlessItsWholePathIsGivenOnce) {
  const Arguments next = {"next", "--store", "sqlite:ids.db"};
  ASSERT_EQ(run_in("a", next).status, 0);
  expect_refusal(run_in("b", next), home / "a/ids.db");
  expect_refusal(run_in("b", {"next", "--store", "sqlite:./ids.db"}), home / "a/ids.db");
  EXPECT_FALSE(std::filesystem::exists(home / "b/ids.db"));
  EXPECT_EQ(run_in("a", next).status, 0);

  ASSERT_EQ(run_in("b", {"next", "--store", "sqlite:" + home / "b/ids.db"}).status, 0);
  EXPECT_EQ(run_in("b", next).status, 0);
  std::filesystem::remove_all(home / "a");
  EXPECT_EQ(run_in("c", next).status, 0);
}

TEST_F(Slips, ARelativePathIsTakenBeforeItsFileIsMadeAndMayBeReachedFromAnywhere) {
  ASSERT_EQ(run_in("a", {"workers", "--store", "sqlite:ids.db"}).status, 0);
  expect_refusal(run_in("b", {"next", "--store", "sqlite:ids.db"}), "second store");
  ASSERT_EQ(run_in("a", {"workers", "--store", "sqlite:../both.db"}).status, 0);
  EXPECT_EQ(run_in("b", {"next", "--store", "sqlite:../both.db"}).status, 0);
}

}  // namespace
}  // namespace firn::test
