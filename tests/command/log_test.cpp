#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "lib/platform/descriptor.hpp"
#include "support/check.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

TEST(Log, AFullPipeStopsNeitherIdsNorTheEnd) {
  const TempDir directory;
  const std::string log = directory / "log";
  ASSERT_EQ(mkfifo(log.c_str(), 0600), 0);
  const Descriptor unread(open(log.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  while (write(unread.get(), "x", 1) == 1) continue;

  const std::string address = "unix:" + directory / "http.sock";
  Process server(
      {"sh", "-c",
       R"(exec "$0" serve --threads 1 --reserve 500ms --listen "$1" --state-dir "$2" 2> "$3")",
       firn_path(), address, directory.path(), log});
  const auto says = [&](const char* words) {
    return eventually([&] {
      return run_firn({"doctor", "--url", address}).out.find(words) != std::string::npos;
    });
  };
  ASSERT_TRUE(says("is issuing"));

  // An empty file is refused, so the store is out until the true one is back.
  std::filesystem::create_hard_link(directory / "firn.db", directory / "saved.db");
  write_file(directory / "firn.db", "");
  ASSERT_TRUE(says("is not ready"));
  std::filesystem::rename(directory / "saved.db", directory / "firn.db");
  EXPECT_TRUE(says("is issuing"));

  server.signal(SIGTERM);
  EXPECT_EQ(server.wait().status, 0);
}

}  // namespace
}  // namespace firn::test
