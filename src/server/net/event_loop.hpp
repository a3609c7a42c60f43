#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

#include "server/http/service.hpp"
#include "server/http/traffic.hpp"

namespace firn::server {

/// How many connections the server holds, over all its loops.
struct Occupancy {
  std::atomic<std::size_t> served = 0;
  /// Over the limit, and kept only until they have read their refusal.
  std::atomic<std::size_t> refused = 0;
};

/// One thread's connections. Only post() and stop() may be called from other threads.
class EventLoop final : public Scheduler {
 public:
  enum class Admission {
    served,
    refused,
    refused_in_haste,  ///< Closed as soon as the refusal is written: descriptors are short.
  };

  EventLoop(Traffic& traffic, Occupancy& occupancy, std::chrono::milliseconds idle_timeout);
  virtual ~EventLoop();

  /// Returns after stop(), or when a drain is complete.
  void run(Service& service);
  void stop();

  void post(std::function<void()> task) override;
  void post_after(std::chrono::nanoseconds delay, std::function<void()> task) override;

  /// Calls `on_readable` once, when `listener` has a connection waiting. Does not own it.
  void watch(int listener, std::function<void()> on_readable);
  void unwatch();

  /// Takes over a connected socket that does not block, and that Occupancy already counts.
  void adopt(int socket, Admission admission);
  /// Answers the requests that have begun, and closes every connection.
  void drain();

 private:
  class Connection;
  struct Core;
  std::unique_ptr<Core> core_;
};

}  // namespace firn::server
