#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include <firn/event.hpp>
#include <firn/result.hpp>

#include "server/node/blocking_pool.hpp"

namespace firn::server {

/// Posts JSON to `alarm_webhook`, in order, from a thread of its own. The URL may hold a secret,
/// so no message repeats any of it.
class Webhook {
 public:
  static Result<void> check_url(const std::string& url);

  Webhook(std::string url, EventHandler log);

  /// Returns at once.
  void send(std::string json);
  bool wait_until_idle(std::chrono::milliseconds limit) { return sender_.wait_until_idle(limit); }
  /// How many were given up on, or found the queue full.
  std::uint64_t failures() const { return failures_; }

 private:
  void deliver(const std::string& json);
  void give_up(const std::string& reason);

  const std::string url_;
  const EventHandler log_;
  std::atomic<std::uint64_t> failures_ = 0;
  BlockingPool sender_;
};

}  // namespace firn::server
