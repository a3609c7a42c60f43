// Waiting for the network, never past a deadline.
#pragma once

#include <chrono>
#include <csignal>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <firn/store.hpp>

#include "lib/platform/system.hpp"

namespace firn {

/// `store_unavailable`, with a retry_after.
Error passing_failure(std::string message);
/// `store_unavailable` that needs a person.
Error lasting_failure(std::string message);
Error no_answer();
/// For telling failures apart where a library gives only their text.
bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases);

/// Rounded up, and never negative.
std::chrono::milliseconds time_until(Deadline deadline);
inline bool has_passed(Deadline deadline) { return Deadline::clock::now() >= deadline; }
/// The end of the first of `shares` equal parts of the time that is left.
Deadline first_share(Deadline deadline, std::size_t shares);

/// The poll() events that came; 0 at the deadline.
short await_socket(int socket, short events, Deadline deadline);
/// Whether an idle connection has been closed, or spoken to, by its server.
bool is_stale(int socket);

/// For library calls that take no deadline: runs `work` on a thread of its own, and leaves that to
/// end by itself if the deadline comes first. So `work` must own all that it uses.
template <typename Work>
auto finish_by(Deadline deadline, Work work) -> std::optional<decltype(work())> {
  auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
  auto outcome = task->get_future();
  std::thread thread = start_thread("firn-connect", [task] { (*task)(); });
  if (outcome.wait_until(deadline) != std::future_status::ready) {
    thread.detach();
    return std::nullopt;
  }
  thread.join();
  return outcome.get();
}

/// While it lives, this thread's writes to a dead socket do not raise SIGPIPE. OpenSSL's would.
class SigpipeShield {
 public:
  SigpipeShield();
  ~SigpipeShield();
  SigpipeShield(const SigpipeShield&) = delete;
  SigpipeShield& operator=(const SigpipeShield&) = delete;

 private:
  sigset_t sigpipe_{};
  bool was_blocked_ = false;
};

}  // namespace firn
