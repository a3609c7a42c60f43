// What operators do to a running fleet. Each scenario goes round CHAOS_ROUNDS times, or once.
#include <algorithm>
#include <cstdlib>
#include <functional>

#include "cluster/fleet/fleet.hpp"
#include "recovery/runbook.hpp"
#include "servers/replicated.hpp"
#include "servers/servers.hpp"
#include "support/check.hpp"

namespace firn::test {
namespace {

int chaos_rounds() {
  const char* rounds = std::getenv("CHAOS_ROUNDS");
  return rounds != nullptr ? std::stoi(rounds) : 1;
}

std::string this_version() { return beside_this_test("firn"); }

void start_four(Fleet& fleet) {
  for (int i = 0; i < 2; ++i) {
    fleet.start(this_version());
    fleet.start(Fleet::library);
  }
  fleet.await_all();
}

// Duplicates appear when somebody new asks the store. So one process starts during the fault and
// one after it, and they run beside all the old ones before the two oldest go.
void suffer(Fleet& fleet, const std::string& kind, const std::function<void()>& fault) {
  fleet.start(Fleet::library);
  fault();
  fleet.count_fault(kind);
  fleet.start(this_version());
  fleet.await_all();
  while (fleet.members().size() > 4) fleet.stop(fleet.members().front());
  fleet.strike_any_member();
  fleet.strike_any_member();
}

void switch_and_fail_over(ReplicatedSql& servers, const std::string& product) {
  Fleet fleet(servers.url(), this_version());
  start_four(fleet);
  for (int round = 0; round < chaos_rounds(); ++round) {
    suffer(fleet, product + " switched over", [&] { servers.switch_over(); });
    suffer(fleet, product + " failed over", [&] { servers.fail_over(); });
  }
  EXPECT_FALSE(fleet.has_raised("store_regressed"));
  fleet.finish();
}

TEST(Operators, SwitchAndFailOverMariaDb) {
  ReplicatedMariaDb servers;
  switch_and_fail_over(servers, "MariaDB");
}

TEST(Operators, SwitchAndFailOverPostgres) {
  ReplicatedPostgres servers;
  switch_and_fail_over(servers, "PostgreSQL");
}

/// Runs the blocks of docs/restoring.md with a fleet's settings.
class Operator {
 public:
  Operator(const std::string& heading, const Site& site, const Fleet& fleet)
      : steps_(runbook_steps(heading)), variables_(site.variables) {
    variables_.insert(fleet.settings().begin(), fleet.settings().end());
    variables_.insert({{"COMMAND", this_version()}, {"FIRN_STORE_TIMEOUT", "30s"}});
  }

  void follow(const std::string& step, Environment variables = {}) const {
    variables.insert(variables_.begin(), variables_.end());
    run_script("firn() { \"$COMMAND\" \"$@\"; }\n" + steps_.at(step), variables);
  }

 private:
  std::map<std::string, std::string> steps_;
  Environment variables_;
};

void restore_by_the_runbook(const std::string& heading, const std::string& product) {
  const auto site = site_for(heading);
  Fleet fleet(site->nodes_url, this_version(), {{"FIRN_SEQUENCE_CHECK", "1s"}});
  const Operator person(heading, *site, fleet);
  start_four(fleet);
  for (int round = 0; round < chaos_rounds(); ++round) {
    person.follow("Back up");
    // The store will forget a claim, and the blocks of the living and of the dead.
    fleet.strike_any_member();
    suffer(fleet, product + " restored", [&] {
      person.follow("Shut the nodes out");
      fleet.kill(fleet.members().front());
      person.follow("Restore");
      person.follow("Recover");
      // Only past the dead: what the living have had, they must lift by themselves.
      for (const Series series : {Series::plain, Series::strict, Series::serial}) {
        const std::uint64_t highest = fleet.highest_of_the_ended(series) % serial_counter_span;
        person.follow("Advance", {{"NAME", name_of(series)}, {"HIGHEST", std::to_string(highest)}});
      }
      person.follow("Let the nodes in");
    });
    person.follow("Check");
  }
  EXPECT_TRUE(fleet.has_raised("store_regressed"));
  fleet.finish();
}

TEST(Operators, RestoreMariaDb) { restore_by_the_runbook("MySQL and MariaDB", "MariaDB"); }

TEST(Operators, RestorePostgres) { restore_by_the_runbook("PostgreSQL", "PostgreSQL"); }

TEST(TheChecker, CatchesARestoreWithoutRecovery) {
  const auto site = site_for("SQLite");
  Fleet fleet(site->nodes_url, this_version(), {{"FIRN_RESERVE", "1h"}});
  const Operator person("SQLite", *site, fleet);
  person.follow("Back up");
  fleet.start(Fleet::library);
  fleet.await_all();
  person.follow("Shut the nodes out");
  person.follow("Restore");

  fleet.start(this_version(), {{"FIRN_STORE", site->variables.at("RESTORED")}});
  EXPECT_TRUE(eventually([&] { return fleet.checker().repeats().size() == all_series.size(); }))
      << testing::PrintToString(fleet.checker().repeats());
  EXPECT_THAT([&] { fleet.await_all(); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("a repeat in ids")));
}

// Replaces the processes one at a time, with a fault whenever both versions are running.
void roll(Fleet& fleet, const std::string& release, const Arguments& newcomers) {
  const bool upward = newcomers.front() != release;
  for (const std::string& newcomer : newcomers) {
    if (&newcomer != &newcomers.front()) fleet.strike_any_member();
    fleet.stop(*std::ranges::find_if(fleet.members(), [&](const FleetMember& member) {
      return (member.firn_command() == release) == upward;
    }));
    fleet.start(newcomer);
    fleet.await_all();
  }
  fleet.count_fault(upward ? "fleet upgraded" : "fleet rolled back");
}

template <typename StoreServer>
class RollingUpgrade : public testing::Test {
 public:
  static void add(const char* name, const std::string& release) {
    testing::RegisterTest("Upgrades", name, nullptr, nullptr, __FILE__, __LINE__,
                          [=]() -> testing::Test* { return new RollingUpgrade(release); });
  }

 private:
  explicit RollingUpgrade(std::string release) : release_(std::move(release)) {}

  void TestBody() override {
    const StoreServer store;
    Fleet fleet(store.url(), release_);
    for (int i = 0; i < 3; ++i) fleet.start(release_);
    fleet.await_all();
    for (int round = 0; round < chaos_rounds(); ++round) {
      roll(fleet, release_, {Fleet::library, this_version(), Fleet::library});
      roll(fleet, release_, {release_, release_, release_});
    }
    EXPECT_FALSE(fleet.has_raised("store_regressed"));
    fleet.finish();
  }

  std::string release_;
};

// These exist only where scripts/chaos has named the released command.
[[maybe_unused]] const bool upgrades_added = [] {
  const char* release = std::getenv("CHAOS_RELEASE");
  if (release == nullptr) return false;
  RollingUpgrade<EtcdServer>::add("OnEtcd", release);
  RollingUpgrade<ZooKeeperServer>::add("OnZooKeeper", release);
  RollingUpgrade<MariaDbServer>::add("OnMariaDb", release);
  RollingUpgrade<PostgresServer>::add("OnPostgres", release);
  return true;
}();

}  // namespace
}  // namespace firn::test
