#pragma once

#include <cstddef>

#include "lib/platform/descriptor.hpp"

namespace firn::server {

/// Reports when clients' sockets become ready. Asio would spend a system call on each wait for one;
/// here a socket is registered once, and Asio waits only for descriptor(). For one thread.
class Poller {
 public:
  /// What has changed: a state that lasts is reported once.
  struct Events {
    bool readable = false;
    bool writable = false;
    /// The peer will send no more, so a read never blocks again.
    bool ended = false;
    /// Nothing more can be sent either, as after a reset.
    bool broken = false;
  };

  class Watcher {
   public:
    virtual ~Watcher() = default;
    /// It may destroy itself, but no other watcher.
    virtual void on_events(Events events) = 0;
  };

  /// Throws std::system_error.
  Poller();

  /// Readable while dispatch() has something to report.
  int descriptor() const { return epoll_.get(); }

  /// False if the kernel has no room.
  bool watch(int socket, Watcher& watcher) const;
  /// Also reports that a watched socket is writable, at once if it is so now.
  bool watch_writes(int socket, Watcher& watcher) const;
  /// Before the watcher goes. Closing is not enough while anything else refers to the socket.
  void forget(int socket) const;

  /// Tells a bounded number of watchers, without waiting, and gives how many.
  std::size_t dispatch() const;

 private:
  Descriptor epoll_;
};

}  // namespace firn::server
