// A raw clone() copies one thread. So each of the others first waits in a signal handler, where it
// leaves its registers for a new thread in the copy to take up. While they wait they may hold any
// lock, so nothing here allocates meanwhile.
#include "cluster/fleet/snapshot.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

namespace firn::test {
namespace {

using namespace std::chrono_literals;

/// glibc keeps it for cancelling threads, and so lets no thread block it.
constexpr int unblockable_signal = 32;
constexpr int most_descriptors = 256;

struct HaltedThread {
  ucontext_t registers;
  void* thread_pointer;
  /// Where pthread_join() waits for the kernel to clear the thread's id.
  pid_t* id;
  /// What its successor runs on until it has taken up the registers.
  alignas(16) std::array<char, 16384> stack;
};

std::array<HaltedThread, 64> halted;
std::atomic<std::size_t> places_taken{0};
std::atomic<std::size_t> threads_halted{0};
std::atomic<bool> released{false};

void halt(int /*signal*/) {
  if (released) return;
  HaltedThread& own = halted.at(places_taken++);
  own.thread_pointer = __builtin_thread_pointer();
  own.id = std::bit_cast<pid_t*>(pthread_self());
  while (*own.id != gettid()) ++own.id;
  getcontext(&own.registers);
  ++threads_halted;
  while (!released) std::this_thread::sleep_for(5ms);
}

// sigaction() refuses that signal, so the kernel's entry for another is copied to it.
void install_halt() {
  std::signal(SIGUSR1, halt);
  std::array<long, 4> action{};
  syscall(SYS_rt_sigaction, SIGUSR1, nullptr, action.data(), sizeof(long));
  syscall(SYS_rt_sigaction, unblockable_signal, action.data(), nullptr, sizeof(long));
}

// Gives their count. A thread that is halted already gets the signal once it is released.
std::size_t signal_other_threads() {
  alignas(dirent64) std::array<char, 8192> entries{};
  const int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const ssize_t size = getdents64(tasks, entries.data(), entries.size());
  close(tasks);
  std::size_t count = 0;
  for (ssize_t at = 0; at < size;) {
    const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
    const auto thread = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (thread != 0 && thread != gettid() && tgkill(getpid(), thread, unblockable_signal) == 0) {
      ++count;
    }
    at += entry->d_reclen;
  }
  return count;
}

void keep_every_page_in_the_copy() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const auto from = std::stoull(line, nullptr, 16);
    const auto to = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
    syscall(SYS_madvise, from, to - from, MADV_KEEPONFORK);
  }
}

void put_in_place_of(int old, int fresh) {
  fcntl(fresh, F_SETFL, fcntl(old, F_GETFL));
  dup2(fresh, old);
  close(fresh);
}

// Sockets become ones whose peer has gone. Pipes and event counters become the copy's own.
void part_from_the_original() {
  std::array<struct stat, most_descriptors> files{};
  for (int each = STDERR_FILENO + 1; each < most_descriptors; ++each) fstat(each, &files.at(each));
  for (int each = STDERR_FILENO + 1; each < most_descriptors; ++each) {
    const struct stat& file = files.at(each);
    std::array<int, 2> ends{};
    if (S_ISSOCK(file.st_mode)) {
      socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
      close(ends[1]);
      put_in_place_of(each, ends[0]);
    } else if (S_ISFIFO(file.st_mode)) {
      for (int other = each + 1; other < most_descriptors; ++other) {
        if (files.at(other).st_ino != file.st_ino || pipe(ends.data()) != 0) continue;
        put_in_place_of(each, ends[0]);
        put_in_place_of(other, ends[1]);
      }
    } else if (file.st_ino != 0 && (file.st_mode & S_IFMT) == 0) {
      put_in_place_of(each, eventfd(1, 0));
    }
  }
}

void resume_threads() {
  constexpr int as_thread = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                            CLONE_SYSVSEM | CLONE_SETTLS | CLONE_CHILD_CLEARTID;
  const auto resume = [](void* registers) {
    return setcontext(static_cast<ucontext_t*>(registers));
  };
  for (std::size_t i = 0; i < places_taken; ++i) {
    HaltedThread& thread = halted.at(i);
    if (clone(resume, thread.stack.data() + thread.stack.size(), as_thread, &thread.registers,
              nullptr, thread.thread_pointer, thread.id) < 0) {
      std::abort();
    }
  }
}

}  // namespace

pid_t split_in_two(std::chrono::seconds pause) {
  keep_every_page_in_the_copy();
  install_halt();
  // Again and again, since threads start and end.
  for (std::size_t before = 0; before != signal_other_threads(); before = threads_halted) {
    std::this_thread::sleep_for(5ms);
  }
  std::this_thread::sleep_for(pause);

  const auto copy = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (copy < 0) std::abort();
  if (copy == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    part_from_the_original();
    resume_threads();
  }
  released = true;
  return copy;
}

}  // namespace firn::test
