#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "server/net/protocol.hpp"
#include "server/net/scheduler.hpp"
#include "server/net/tally.hpp"

namespace firn::server {

enum class Admission {
  served,
  refused,
  refused_in_haste,  ///< Closed as soon as the refusal is written: descriptors are short.
};

/// One thread's connections. Only post() and stop() may be called from other threads.
class EventLoop final : public Scheduler {
 public:
  EventLoop(ConnectionCounts& counts, std::chrono::milliseconds idle_timeout);
  virtual ~EventLoop();

  /// Returns after stop(), or when a drain is complete.
  void run(Protocol& protocol);
  void stop();

  void post(std::function<void()> task) override;
  void post_after(std::chrono::nanoseconds delay, std::function<void()> task) override;

  /// Calls `on_readable` once, when `listener` has a connection waiting. Does not own it.
  void watch(int listener, std::function<void()> on_readable);
  void unwatch();

  /// Takes over a connected socket that does not block, and that is already counted.
  void adopt(int socket, Admission admission);
  /// Answers the requests that have begun, and closes every connection.
  void drain();

 private:
  struct Core;
  std::unique_ptr<Core> core_;
};

}  // namespace firn::server
