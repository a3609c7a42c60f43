// Runs commands with nothing around them that would add to their time.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "lib/platform/descriptor.hpp"
#include "support/process.hpp"
#include "timing.hpp"

namespace firn::bench {

inline pid_t spawn(test::Arguments arguments, int output) {
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t pid = 0;
  const int failure = posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot start " + arguments[0]);
  return pid;
}

inline void await_success(pid_t pid) {
  int status = 1;
  if (waitpid(pid, &status, 0) != pid || status != 0) throw std::runtime_error("a command failed");
}

inline double seconds_to_run(const test::Arguments& arguments) {
  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  const Stopwatch watch;
  await_success(spawn(arguments, nowhere.get()));
  return watch.seconds();
}

}  // namespace firn::bench
