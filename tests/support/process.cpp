#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <stdexcept>

#include "lib/platform/descriptor.hpp"
#include "lib/platform/random.hpp"
#include "lib/text/strings.hpp"
#include "support/eventually.hpp"

namespace firn::test {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& each : strings) pointers.push_back(const_cast<char*>(each.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> child_environment(Environment variables, const TempDir& directory) {
  variables.emplace("XDG_STATE_HOME", directory / "state");
  variables.emplace("FIRN_CONFIG", "/dev/null");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::size_t equals = text.find('=');
    if (!text.starts_with("FIRN_"))
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

template <typename Address>
bool can_bind(const Descriptor& socket, const Address& address) {
  return ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

// AddressSanitizer must be loaded before any other preloaded library.
std::string sanitizer_runtime() {
  for (const std::string& line : lines_of(read_file("/proc/self/maps"))) {
    if (line.find("/libasan.so") != std::string::npos) return line.substr(line.find('/')) + ':';
  }
  return {};
}

}  // namespace

Process::Process(const Arguments& command, const Environment& environment, const std::string& input)
    : program_(command.at(0)) {
  write_file(directory_ / "in", input);
  const auto open_file = [&](const char* name, int flags) {
    return Descriptor(::open((directory_ / name).c_str(), flags | O_CLOEXEC, 0600));
  };
  const Descriptor in = open_file("in", O_RDONLY);
  const Descriptor out = open_file("out", O_WRONLY | O_CREAT | O_APPEND);
  const Descriptor err = open_file("err", O_WRONLY | O_CREAT | O_APPEND);
  const std::vector<std::string> variables = child_environment(environment, directory_);
  const std::vector<char*> argv = null_terminated(command);
  const std::vector<char*> envp = null_terminated(variables);
  const bool on_main_thread = gettid() == getpid();

  pid_ = ::fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ != 0) return;
  // The signal comes when the forking thread ends, which only for the main one is the test's end.
  if (on_main_thread) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(in.get(), STDIN_FILENO);
  ::dup2(out.get(), STDOUT_FILENO);
  ::dup2(err.get(), STDERR_FILENO);
  ::execvpe(argv[0], argv.data(), envp.data());
  ::_exit(127);
}

Process::~Process() {
  if (running()) {
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  } else if (!end_expected_ && status_ != 0) {
    // The test's own failure would show only that the process had gone.
    std::cerr << program_ << " ended by itself, with status " << *status_ << "; it said:\n"
              << err() << '\n';
  }
}

bool Process::running() {
  int status = 0;
  if (!status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

void Process::signal(int number) {
  if (!running()) return;
  ::kill(pid_, number);
  if (number != SIGSTOP && number != SIGCONT) end_expected_ = true;
}

Outcome Process::wait(std::chrono::seconds limit) {
  end_expected_ = true;
  if (!eventually([&] { return !running(); }, limit)) {
    signal(SIGKILL);
    throw std::runtime_error("a process did not end; it said: " + err());
  }
  return {*status_, out(), err()};
}

std::string Process::out() const { return read_file(directory_ / "out"); }

std::string Process::err() const { return read_file(directory_ / "err"); }

std::string firn_path() { return FIRN_COMMAND_PATH; }

Outcome run_firn(Arguments arguments, const Environment& environment, const std::string& input) {
  arguments.insert(arguments.begin(), firn_path());
  return Process(arguments, environment, input).wait();
}

std::vector<std::string> lines_of(const std::string& text) {
  const std::vector<std::string_view> pieces = split(text, '\n');
  return {pieces.begin(), pieces.end() - 1};
}

std::uint16_t free_port() {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    // Below the range that the kernel gives to outgoing connections.
    const auto port = static_cast<std::uint16_t>(12'000 + system_random() % 20'000);
    // An abstract socket named after the port reserves it among tests until this process ends.
    sockaddr_un name{AF_UNIX};
    fmt::format_to(&name.sun_path[1], "firn-test-port-{}", port);
    Descriptor reservation(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    const Descriptor probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (can_bind(reservation, name) &&
        can_bind(probe, sockaddr_in{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}})) {
      ::fcntl(reservation.get(), F_DUPFD_CLOEXEC, 0);
      return port;
    }
  }
  throw std::runtime_error("there is no free port");
}

SteppedClock::SteppedClock() { set_offset({}); }

void SteppedClock::set_offset(std::chrono::milliseconds offset) {
  write_file(directory_ / "offset",
             fmt::format("{:+.3f}\n", static_cast<double>(offset.count()) / 1000));
}

Environment SteppedClock::environment() const {
  return {{"LD_PRELOAD", sanitizer_runtime() + FIRN_FAKETIME_LIBRARY},
          {"FAKETIME_TIMESTAMP_FILE", directory_ / "offset"},
          {"FAKETIME_NO_CACHE", "1"},
          {"FAKETIME_DONT_FAKE_MONOTONIC", "1"},
          {"NO_FAKE_STAT", "1"}};
}

}  // namespace firn::test
