#include "server/net/supervisor.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>

#include "lib/platform/system.hpp"
#include "server/net/listener.hpp"

namespace firn::server {

void notify_service_manager(const std::string& socket, std::string_view assignments) {
  const Result<SocketAddress> address = SocketAddress::local(socket);
  if (!address) return;
  const Descriptor sender(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(sender.get(), assignments.data(), assignments.size(), MSG_NOSIGNAL | MSG_DONTWAIT,
         address->get(), address->size);
}

Result<StopRequests> StopRequests::open() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  StopRequests stop;
  stop.signals_ = Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  stop.requests_ = Descriptor(eventfd(0, EFD_CLOEXEC));
  if (stop.signals_ && stop.requests_) return stop;
  return Error(ErrorCode::internal, "cannot wait for signals: " + describe_errno(errno));
}

void StopRequests::request() const { eventfd_write(requests_.get(), 1); }

void StopRequests::wait(std::optional<std::chrono::milliseconds> limit) const {
  std::array<pollfd, 2> sources = {{{signals_.get(), POLLIN, 0}, {requests_.get(), POLLIN, 0}}};
  const int timeout =
      limit ? static_cast<int>(std::min<std::int64_t>(limit->count(), INT_MAX)) : -1;
  while (poll(sources.data(), sources.size(), timeout) < 0 && errno == EINTR) {
  }
  signalfd_siginfo taken{};
  [[maybe_unused]] const ssize_t size = read(signals_.get(), &taken, sizeof taken);
}

}  // namespace firn::server
