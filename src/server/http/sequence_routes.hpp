#pragma once

#include <string>
#include <vector>

#include <firn/sequence.hpp>

#include "server/http/service.hpp"
#include "server/node/node.hpp"

namespace firn::server {

/// The routes of named sequences, on one loop. Numbers in hand are served on the spot; a request
/// that needs the store goes to the blocking pool.
class SequenceRoutes {
 public:
  SequenceRoutes(Node& node, Scheduler& scheduler, Traffic& traffic)
      : node_(node), scheduler_(scheduler), traffic_(traffic) {}

  void issue(Call call, bool as_text, Client& client);

 private:
  struct Order {
    Call call;
    bool as_text;
    Client* client;
    /// What has been drawn so far; for a range, its two ends.
    std::vector<std::string> numbers;
  };

  bool finish_on_the_spot(Order& order);
  void finish_in_background(Order order);
  void answer(const Order& order, const Result<void>& outcome);

  Node& node_;
  Scheduler& scheduler_;
  Traffic& traffic_;
};

}  // namespace firn::server
