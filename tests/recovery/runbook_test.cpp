// Follows docs/restoring.md on each store, with the nodes left running.
#include "recovery/runbook.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "sequence/numbers.hpp"
#include "server/serve_process.hpp"

namespace firn::test {
namespace {

class Runbook : public testing::TestWithParam<const char*> {
 protected:
  /// Runs the page's block that starts with this comment, if the store has one.
  std::string follow(const std::string& step, Environment variables = {}) {
    const auto found = steps.extract(step);
    if (!found) return {};
    variables.insert(site->variables.begin(), site->variables.end());
    variables.insert(settings.begin(), settings.end());
    return run_script(found.mapped(), variables);
  }

  std::string firn(const std::string& words) const { return run_script("firn " + words, settings); }

  std::unique_ptr<ServeProcess> start_node(const std::string& space = "default") const {
    return std::make_unique<ServeProcess>(Arguments{"--namespace", space}, settings,
                                          ServeProcess::Until::listening);
  }

  /// Keeps what the node gives, under the name of its source. False if it refuses.
  bool ask(const ServeProcess& node, const std::string& source, int count) {
    const std::string route =
        source.ends_with("ids") ? "ids/batch" : "sequences/" + source + "/next";
    const HttpReply reply = node.client().post("/v1/" + route + "?count=" + std::to_string(count),
                                               {"Accept: text/plain"});
    if (reply.status != 200) return false;
    for (const std::string& line : lines_of(reply.body)) issued[source].push_back(line);
    return true;
  }

  void get(const ServeProcess& node, const std::string& source, int count) {
    if (!eventually([&] { return ask(node, source, count); })) {
      throw std::runtime_error("no " + source + ": " + node.client().get("/v1/status").body);
    }
  }

  std::unique_ptr<Site> site = site_for(GetParam());
  std::map<std::string, std::string> steps = runbook_steps(GetParam());
  Environment settings = {{"FIRN_STORE", site->nodes_url}, {"FIRN_RESERVE", "4s"},
                          {"FIRN_MAX_SKEW", "2s"},         {"FIRN_SEQUENCE_OUTAGE", "1s"},
                          {"FIRN_SEQUENCE_CHECK", "1s"},   {"FIRN_TIMEOUT", "20s"}};
  std::map<std::string, std::vector<std::string>> issued;
};

TEST_P(Runbook, RepeatsNothing) {
  const std::vector<std::string> held = {"orders", "invoices", "parcels", "late"};
  firn("init");
  firn("sequence create orders");
  firn("sequence create invoices --strict");
  firn("sequence create parcels --pattern '{yyyy}-{n}' --restart year");
  firn("sequence create tickets");
  follow("Back up");

  firn("sequence create late");
  const auto lower = start_node();
  const auto upper = start_node();
  const auto billing = start_node("billing");
  get(*billing, "billing ids", 100);
  for (const auto* node : {&lower, &upper}) {
    get(**node, "ids", 100);
    for (const std::string& name : held) get(**node, name, 150);
  }
  // Only the operator knows of these: the process that took them has ended.
  issued["tickets"] = lines_of(firn("sequence next tickets -n 40"));

  follow("Shut the nodes out");
  site->before_restoring();
  follow("Restore");
  site->after_restoring();
  EXPECT_THAT(follow("Recover"), testing::ContainsRegex("default +0 +4 +20"));
  follow("Advance", {{"NAME", "tickets"}, {"HIGHEST", issued["tickets"].back()}});
  follow("Let the nodes in");
  site->after_letting_in();
  const auto newcomer = start_node();
  ask(*newcomer, "orders", 1);

  // The hold is short here, and on a busy machine it could end before the nodes have had a turn.
  // The strict sequence is ready only once its node has seen the hold end.
  for (const auto* node : {&lower, &upper}) {
    ASSERT_TRUE(eventually([&] {
      HttpClient client = (*node)->client();
      return std::all_of(held.begin(), held.end(), [&](const std::string& name) {
        return client.metric("firn_sequence_ready{sequence=\"" + name + "\"}") == 1;
      });
    })) << (*node)->process().err();
  }
  for (const auto* node : {&newcomer, &lower, &upper, &newcomer}) {
    get(**node, "ids", 100);
    get(**node, "tickets", 50);
    for (const std::string& name : held) get(**node, name, 5000);
  }
  get(*start_node("billing"), "billing ids", 100);
  get(*billing, "billing ids", 100);

  EXPECT_THAT(follow("Check"), testing::AllOf(testing::ContainsRegex("\nbilling +"),
                                              testing::ContainsRegex("\nlate +store")));
  EXPECT_THAT(steps, testing::IsEmpty());
  for (const auto& [source, all] : issued) EXPECT_TRUE(all_differ(all)) << source;
  EXPECT_EQ(issued["invoices"].back(), std::to_string(issued["invoices"].size()));
}

INSTANTIATE_TEST_SUITE_P(, Runbook,
                         testing::Values("SQLite", "PostgreSQL", "MySQL and MariaDB", "etcd",
                                         "ZooKeeper"),
                         [](const auto& test) {
                           const std::string heading = test.param;
                           return heading.substr(0, heading.find(' '));
                         });

}  // namespace
}  // namespace firn::test
