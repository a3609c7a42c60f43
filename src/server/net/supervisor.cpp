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

Result<Signals> Signals::open() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  Signals opened;
  opened.signals_ = Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  opened.requests_ = Descriptor(eventfd(0, EFD_CLOEXEC));
  if (opened.signals_ && opened.requests_) return opened;
  return Error(ErrorCode::internal, "cannot wait for signals: " + describe_errno(errno));
}

void Signals::request_stop() const { eventfd_write(requests_.get(), 1); }

Signals::Wish Signals::wait(std::chrono::steady_clock::time_point deadline) const {
  std::array<pollfd, 2> sources = {{{signals_.get(), POLLIN, 0}, {requests_.get(), POLLIN, 0}}};
  const auto timeout = [&deadline] {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    return static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX));
  };
  while (poll(sources.data(), sources.size(), timeout()) < 0 && errno == EINTR) {
  }
  if (sources[0].revents == 0 && sources[1].revents == 0) return Wish::none;
  signalfd_siginfo taken{};
  const bool hangup = read(signals_.get(), &taken, sizeof taken) > 0 && taken.ssi_signo == SIGHUP;
  return hangup ? Wish::reload : Wish::stop;
}

}  // namespace firn::server
