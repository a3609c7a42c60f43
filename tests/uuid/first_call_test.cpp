// A program of its own, since its process must never have made a UUID.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <thread>

#include <firn/uuid.hpp>

namespace firn {
namespace {

enum class Finding : std::uint8_t { no_fork_met_the_call, children_worked, a_child_failed };

bool makes_uuids() { return uuid_v7() && uuid_v4(); }

// Forks over and over, while another thread is in the process's first call.
Finding fork_during_the_first_call(int delay) {
  std::atomic<bool> begun{false};
  std::atomic<bool> done{false};
  std::jthread first_caller([&] {
    begun = true;
    // So that the first fork meets a different moment of the call each time.
    for (int i = 0; i < delay; ++i) getppid();
    if (!makes_uuids()) _exit(static_cast<int>(Finding::a_child_failed));
    done = true;
  });
  while (!begun) std::this_thread::yield();

  Finding finding = Finding::no_fork_met_the_call;
  for (int forks = 0; forks < 8 && !done; ++forks) {
    if (fork() == 0) {
      alarm(30);
      _exit(makes_uuids() ? 0 : 1);
    }
    finding = Finding::children_worked;
  }
  for (int status = 0; wait(&status) > 0;) {
    if (status != 0) finding = Finding::a_child_failed;
  }
  return finding;
}

TEST(Uuid, ForksDuringTheFirstCallLeaveNoChildHung) {
  int met = 0;
  for (int attempt = 0; attempt < 20'000 && met < 100; ++attempt) {
    const pid_t process = fork();
    ASSERT_GE(process, 0);
    if (process == 0) {
      alarm(60);
      _exit(static_cast<int>(fork_during_the_first_call(attempt % 50 * 20)));
    }
    int status = 0;
    ASSERT_EQ(waitpid(process, &status, 0), process);
    ASSERT_TRUE(WIFEXITED(status)) << "the forking process hung or crashed";
    const auto finding = static_cast<Finding>(WEXITSTATUS(status));
    ASSERT_NE(finding, Finding::a_child_failed) << "in attempt " << attempt;
    if (finding == Finding::children_worked) ++met;
  }
  EXPECT_GT(met, 0);
}

}  // namespace
}  // namespace firn
