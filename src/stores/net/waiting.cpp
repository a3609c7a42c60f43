#include "stores/net/waiting.hpp"

#include <poll.h>

#include <algorithm>

namespace firn {

using namespace std::chrono_literals;

Error passing_failure(std::string message) {
  return {ErrorCode::store_unavailable, std::move(message), 500ms};
}

Error lasting_failure(std::string message) {
  return {ErrorCode::store_unavailable, std::move(message)};
}

Error no_answer() { return passing_failure("no answer in time"); }

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return text.find(phrase) != std::string_view::npos;
  });
}

std::chrono::milliseconds time_until(Deadline deadline) {
  const auto now = Deadline::clock::now();
  if (deadline <= now) return 0ms;
  // A day fits every library's timeout.
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::min<Deadline::duration>(deadline - now, 24h));
}

Deadline first_share(Deadline deadline, std::size_t shares) {
  const auto now = Deadline::clock::now();
  return deadline <= now ? deadline : now + (deadline - now) / static_cast<std::int64_t>(shares);
}

short await_socket(int socket, short events, Deadline deadline) {
  pollfd watch{.fd = socket, .events = events};
  while (!has_passed(deadline)) {
    if (poll(&watch, 1, static_cast<int>(time_until(deadline).count())) > 0) return watch.revents;
  }
  return 0;
}

bool is_stale(int socket) {
  pollfd watch{.fd = socket, .events = POLLIN};
  return poll(&watch, 1, 0) > 0;
}

SigpipeShield::SigpipeShield() {
  sigemptyset(&sigpipe_);
  sigaddset(&sigpipe_, SIGPIPE);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &sigpipe_, &before);
  was_blocked_ = sigismember(&before, SIGPIPE) == 1;
}

SigpipeShield::~SigpipeShield() {
  if (was_blocked_) return;
  const timespec at_once{};
  sigtimedwait(&sigpipe_, nullptr, &at_once);
  pthread_sigmask(SIG_UNBLOCK, &sigpipe_, nullptr);
}

}  // namespace firn
