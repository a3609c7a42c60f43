// A server at its limit of open files. Never under a sanitizer: UBSan opens a pipe to look at an
// object's type, and ends the process with a false report when it cannot.
#include <sys/resource.h>

#include <list>

#include "server/checks.hpp"

namespace firn::test {
namespace {

TEST(Connections, WaitWhileTheProcessIsOutOfDescriptors) {
  ServeProcess server({"--reserve", "5m"});
  rlimit usual{};
  ASSERT_EQ(prlimit(server.process().pid(), RLIMIT_NOFILE, nullptr, &usual), 0);
  EXPECT_EQ(usual.rlim_cur, usual.rlim_max);
  const rlimit low{3, usual.rlim_max};
  ASSERT_EQ(prlimit(server.process().pid(), RLIMIT_NOFILE, &low, nullptr), 0);

  RawConnection connection(server.port());
  connection.send(request_text("POST", "/v1/ids"));
  EXPECT_TRUE(eventually(
      [&] { return server.process().err().find("cannot accept") != std::string::npos; }));
  ASSERT_EQ(prlimit(server.process().pid(), RLIMIT_NOFILE, &usual, nullptr), 0);
  EXPECT_EQ(connection.read_message().status, 200);
}

TEST(Connections, LeaveDescriptorsForTheStore) {
  const std::uint16_t port = free_port();
  Process server({"prlimit", "--nofile=32:96", firn_path(), "serve", "--threads", "1", "--listen",
                  "127.0.0.1:" + std::to_string(port)});
  HttpClient client("127.0.0.1:" + std::to_string(port));
  ASSERT_TRUE(eventually([&] { return client.get("/readyz").status == 200; })) << server.err();
  EXPECT_TRUE(eventually([&] {
    return server.err().find("the limit of 96 open files") != std::string::npos;
  })) << server.err();

  std::list<RawConnection> crowd;
  while (crowd.size() < 200) crowd.emplace_back(port);
  EXPECT_TRUE(refused(crowd.back().read_message(), 503, "overloaded"));
  const double renewals = client.metric("firn_renewals_total");
  EXPECT_TRUE(eventually([&] { return client.metric("firn_renewals_total") > renewals; }));
  EXPECT_EQ(client.metric("firn_store_errors_total"), 0);
}

}  // namespace
}  // namespace firn::test
