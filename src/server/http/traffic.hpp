#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "server/http/problem.hpp"
#include "server/http/route.hpp"

namespace firn::server {

/// A counter that one thread writes and any may read, so that counting needs no locked instruction.
class Tally {
 public:
  Tally() = default;
  Tally(const Tally& other) : value_(other.get()) {}

  void add(std::uint64_t count = 1) { value_.store(get() + count, std::memory_order_relaxed); }
  std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_ = 0;
};

/// What one event loop has done. It has its cache lines to itself.
struct alignas(64) Traffic {
  std::array<std::array<Tally, status_texts.size()>, route_names.size()> replies;
  Tally ids;
  Tally uuids;
  Tally sequence_numbers;
  Tally waits;  ///< Requests for ids that had to wait for a tick or the store.
  Tally connections_opened;
  Tally connections_closed;
  Tally connections_refused;
  Tally connections_stalled;

  Tally& replies_to(Route route, HttpStatus status) {
    return replies[static_cast<std::size_t>(route)][static_cast<std::size_t>(status)];
  }
  /// Adds another loop's figures to these.
  void add(const Traffic& other) {
    for (std::size_t route = 0; route < replies.size(); ++route) {
      for (std::size_t status = 0; status < status_texts.size(); ++status) {
        replies[route][status].add(other.replies[route][status].get());
      }
    }
    for (Tally Traffic::* tally :
         {&Traffic::ids, &Traffic::uuids, &Traffic::sequence_numbers, &Traffic::waits,
          &Traffic::connections_closed, &Traffic::connections_opened, &Traffic::connections_refused,
          &Traffic::connections_stalled}) {
      (this->*tally).add((other.*tally).get());
    }
  }
  std::uint64_t requests() const {
    std::uint64_t total = 0;
    for (const auto& by_status : replies) {
      for (const Tally& tally : by_status) total += tally.get();
    }
    return total;
  }
  std::uint64_t connections() const {
    const std::uint64_t closed = connections_closed.get();
    return std::max(connections_opened.get(), closed) - closed;
  }
};

}  // namespace firn::server
