#include "crowd.hpp"

#include <charconv>
#include <chrono>
#include <csignal>
#include <ctime>
#include <ranges>
#include <stdexcept>

namespace firn::bench {
namespace {

constexpr int timed_passes = 6;

double cpu_micros_of(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("the server has ended");
  }
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

}  // namespace

Crowd::Crowd(std::uint16_t port, int connections) {
  connections_.reserve(connections);
  for (int made = 0; made < connections; ++made) {
    ask(connections_.emplace_back(port));
    read_answer(connections_.back());
  }
}

double Crowd::requests_per_second() {
  for (test::RawConnection& connection : connections_) ask(connection);
  ask_again_on_all();  // Untimed, so that the timing starts and ends under the same load.

  const auto start = std::chrono::steady_clock::now();
  for (int pass = 0; pass < timed_passes; ++pass) ask_again_on_all();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  for (test::RawConnection& connection : connections_) read_answer(connection);
  return static_cast<double>(timed_passes * connections_.size()) / elapsed.count();
}

double Crowd::cpu_micros_per_request(test::Process& server) {
  constexpr int passes = 2;
  const double before = cpu_micros_of(server.pid());
  for (int pass = 0; pass < passes; ++pass) {
    server.signal(SIGSTOP);
    for (test::RawConnection& connection : connections_) ask(connection);
    server.signal(SIGCONT);
    // The last first, or the server would pay for waking this process at every answer.
    for (test::RawConnection& connection : std::views::reverse(connections_)) {
      read_answer(connection);
    }
  }
  return (cpu_micros_of(server.pid()) - before) / static_cast<double>(passes * connections_.size());
}

void Crowd::ask(test::RawConnection& connection) const {
  if (!connection.send(request_)) throw std::runtime_error("the server closed a connection");
}

// Parsing the headers would make this process the limit.
void Crowd::read_answer(test::RawConnection& connection) {
  const std::string answer = connection.read_through('}');
  const char* const number = answer.data() + (answer.rfind(':') + 1);
  if (!answer.starts_with("HTTP/1.1 200 ") ||
      std::from_chars(number, &answer.back(), ids_.emplace_back()).ec != std::errc()) {
    throw std::runtime_error("a request failed: " + answer);
  }
}

void Crowd::ask_again_on_all() {
  for (test::RawConnection& connection : connections_) {
    read_answer(connection);
    ask(connection);
  }
}

}  // namespace firn::bench
