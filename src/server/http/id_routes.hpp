#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include <firn/generator.hpp>

#include "server/http/buffer.hpp"
#include "server/http/service.hpp"
#include "server/node/node.hpp"

namespace firn::server {

/// The routes that issue ids, on one loop. Requests that find the tick used up wait on a timer and
/// share the next ticks equally, so a large batch cannot keep a small one waiting.
class IdRoutes {
 public:
  IdRoutes(Node& node, Scheduler& scheduler, Traffic& traffic);

  void issue(const Call& call, bool as_text, Client& client);

 private:
  struct Order {
    Client* client;
    Route route;
    bool as_text;
  };
  struct Waiter {
    Order order;
    std::vector<Id> ids;
    std::size_t filled = 0;
    /// Moves on whenever it gets some ids.
    BootTime deadline;
  };

  bool worth_waiting_for(const Error& error) const;
  void enqueue(const Order& order, std::span<const Id> ids, std::size_t filled);
  void serve_waiters();
  std::optional<Error> serve_one_round();
  void refuse_waiters(const Error& error, BootTime due_by);
  void wake_after(Duration delay);
  void deliver(const Order& order, std::span<const Id> ids);

  Node& node_;
  Scheduler& scheduler_;
  Traffic& traffic_;
  const std::uint64_t ids_per_tick_;
  const Duration patience_;
  std::deque<Waiter> waiters_;
  bool wake_pending_ = false;
  std::vector<Id> ids_;
  Buffer body_;
};

}  // namespace firn::server
