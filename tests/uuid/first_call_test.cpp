// A program of its own, since its process must never have made a UUID.
#include <gtest/gtest.h>
#include <semaphore.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <thread>

#include <firn/uuid.hpp>

namespace firn {
namespace {

enum class Finding : std::uint8_t { no_fork_met_the_call, children_worked, a_child_failed };

bool makes_uuids() { return uuid_v7() && uuid_v4(); }

// A free-running fork would seldom meet the few microseconds that matter. So a timer interrupts the
// first call over and over, and holds it while another thread forks.
sem_t fork_requests;
std::atomic<bool> fork_wanted{false};
std::atomic<int> stride_us{0};
std::atomic<int> interruptions_left{1000};

void interrupt_after_a_stride() {
  const itimerval once{{}, {0, stride_us}};
  setitimer(ITIMER_REAL, &once, nullptr);
}

void hold_for_a_fork(int /*signal*/) {
  if (!fork_wanted.exchange(true)) sem_post(&fork_requests);
  // Not for long, since the fork may rightly be waiting for a lock that the call holds.
  const timespec moment{0, 200'000};
  for (int i = 0; i < 5 && fork_wanted; ++i) nanosleep(&moment, nullptr);
  if (--interruptions_left > 0) interrupt_after_a_stride();
}

void let_the_timer_in(bool allowed) {
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  pthread_sigmask(allowed ? SIG_UNBLOCK : SIG_BLOCK, &timer, nullptr);
}

[[noreturn]] void make_uuids_or_time_out() {
  std::signal(SIGALRM, SIG_DFL);
  let_the_timer_in(true);
  alarm(30);
  _exit(makes_uuids() ? 0 : 1);
}

Finding fork_during_the_first_call() {
  sem_init(&fork_requests, 0, 0);
  std::signal(SIGALRM, hold_for_a_fork);
  let_the_timer_in(false);
  std::atomic<bool> done{false};
  const std::jthread first_caller([&] {
    let_the_timer_in(true);
    interrupt_after_a_stride();
    if (!makes_uuids()) _exit(static_cast<int>(Finding::a_child_failed));
    let_the_timer_in(false);
    done = true;
    sem_post(&fork_requests);
  });

  Finding finding = Finding::no_fork_met_the_call;
  while (sem_wait(&fork_requests) == 0 && !done) {
    const pid_t child = fork();
    if (child == 0) make_uuids_or_time_out();
    if (child > 0) finding = Finding::children_worked;
    fork_wanted = false;
  }
  for (int status = 0; wait(&status) > 0;) {
    if (status != 0) finding = Finding::a_child_failed;
  }
  return finding;
}

TEST(Uuid, ForksDuringTheFirstCallLeaveNoChildHung) {
  int met = 0;
  for (stride_us = 20; stride_us <= 100; stride_us += 10) {
    const pid_t process = fork();
    ASSERT_GE(process, 0);
    if (process == 0) _exit(static_cast<int>(fork_during_the_first_call()));
    int status = 0;
    ASSERT_EQ(waitpid(process, &status, 0), process);
    ASSERT_TRUE(WIFEXITED(status));
    const auto finding = static_cast<Finding>(WEXITSTATUS(status));
    ASSERT_NE(finding, Finding::a_child_failed) << "with a stride of " << stride_us << " us";
    if (finding == Finding::children_worked) ++met;
  }
  EXPECT_GT(met, 0);
}

}  // namespace
}  // namespace firn
