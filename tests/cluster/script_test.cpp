#include <fmt/core.h>

#include <csignal>
#include <set>

#include "cluster/caller.hpp"
#include "server/http_client.hpp"
#include "support/check.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

TEST(Script, StartsAClusterAndLeavesNothingRunning) {
  // Below the ports that free_port() gives, since the script needs six in a row.
  const int port = 10'000 + free_port() % 300 * 6;
  Process script(
      {source_path("scripts/cluster"), "--port", std::to_string(port), "--firn", firn_path()});
  const auto is_up = [&] { return script.out().find("Ctrl-C") != std::string::npos; };
  ASSERT_TRUE(eventually([&] { return is_up() || !script.running(); }));
  ASSERT_TRUE(is_up()) << script.err();

  HttpClient client(fmt::format("127.0.0.1:{}", port));
  std::set<std::uint64_t> workers;
  for (int i = 0; i < 9; ++i) {
    for (const std::uint64_t id : client.post("/v1/ids").ids()) workers.insert(worker_in(id));
  }
  EXPECT_THAT(workers, testing::SizeIs(3));

  script.signal(SIGTERM);
  EXPECT_EQ(script.wait().status, 0);
  for (int each = port; each <= port + 4; ++each) {
    EXPECT_EQ(HttpClient(fmt::format("127.0.0.1:{}", each)).get("/").status, 0);
  }
}

}  // namespace
}  // namespace firn::test
