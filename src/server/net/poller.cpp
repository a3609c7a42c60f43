#include "server/net/poller.hpp"

#include <sys/epoll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <span>
#include <system_error>

namespace firn::server {
namespace {

constexpr int events_per_dispatch = 128;
constexpr std::uint32_t read_interest = EPOLLIN | EPOLLRDHUP | EPOLLET;

bool set_interest(int epoll, int operation, int socket, std::uint32_t interest,
                  Poller::Watcher& watcher) {
  epoll_event event{.events = interest, .data = {.ptr = &watcher}};
  return epoll_ctl(epoll, operation, socket, &event) == 0;
}

}  // namespace

Poller::Poller() : epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll_) throw std::system_error(errno, std::generic_category(), "epoll_create1");
}

bool Poller::watch(int socket, Watcher& watcher) const {
  return set_interest(epoll_.get(), EPOLL_CTL_ADD, socket, read_interest, watcher);
}

bool Poller::watch_writes(int socket, Watcher& watcher) const {
  return set_interest(epoll_.get(), EPOLL_CTL_MOD, socket, read_interest | EPOLLOUT, watcher);
}

void Poller::forget(int socket) const { epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, socket, nullptr); }

std::size_t Poller::dispatch() const {
  std::array<epoll_event, events_per_dispatch> events;
  const std::size_t count =
      std::max(epoll_wait(epoll_.get(), events.data(), events_per_dispatch, 0), 0);
  for (const epoll_event& event : std::span(events).first(count)) {
    const auto has = [&](std::uint32_t bits) {
      return (event.events & (bits | EPOLLERR | EPOLLHUP)) != 0;
    };
    static_cast<Watcher*>(event.data.ptr)
        ->on_events({has(EPOLLIN | EPOLLRDHUP), has(EPOLLOUT), has(EPOLLRDHUP), has(0)});
  }
  return count;
}

}  // namespace firn::server
