// A child must inherit no lock that a store's client, or one of its threads, holds.
// For a longer run: FORKS=1000 store_forks_test
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <thread>

#include <firn/namespace.hpp>

#include "lib/platform/system.hpp"
#include "lib/text/strings.hpp"
#include "stores/fixture.hpp"

namespace firn::test {
namespace {

using Forks = StoreTest;

TEST_P(Forks, TheChildrenOfABusyParentEachGetAnId) {
  const std::size_t children = parse_unsigned(environment_variable("FORKS")).value_or(200);
  Options options = options_for(shared_url(GetParam()));
  options.timeout = 60s;
  Generator generator = Generator::open(options).value();
  const std::jthread keep_the_client_busy([&](const std::stop_token& stop) {
    Namespace space = Namespace::open(options_for(options.store)).value();
    while (!stop.stop_requested()) (void)space.workers();
  });

  const std::span ids(static_cast<Id*>(mmap(nullptr, children * sizeof(Id), PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
                      children);
  for (Id& id : ids) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(90);
      _exit(generator.fill({&id, 1}) && generator.close() ? 0 : 1);
    }
    int status = 1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0) << "child " << &id - ids.data();
  }
  std::ranges::sort(ids);
  EXPECT_EQ(std::ranges::adjacent_find(ids), ids.end());
  munmap(ids.data(), ids.size_bytes());
}

INSTANTIATE_TEST_SUITE_P(Stores, Forks, all_stores(), store_name);

}  // namespace
}  // namespace firn::test
