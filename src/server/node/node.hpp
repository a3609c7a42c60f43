#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <firn/options.hpp>
#include <firn/sequence.hpp>

#include "server/node/blocking_pool.hpp"
#include "server/node/generator_slot.hpp"
#include "server/node/pool_cache.hpp"
#include "server/node/snapshot.hpp"
#include "server/node/webhook.hpp"

namespace firn::server {

/// What the event loops share. Thread-safe.
class Node {
 public:
  /// Checks the options; does not contact the store. Their `on_event` is the log.
  static Result<std::unique_ptr<Node>> open(const Options& options, std::size_t loops);
  Node(const Options& options, std::size_t loops);

  const Options& options() const { return options_; }
  /// Empty if none is needed.
  const std::string& token() const { return token_; }
  GeneratorSlot& generator() { return generator_; }
  Sequences& sequences() { return *sequences_; }
  BlockingPool& blocking() { return blocking_; }
  PoolCache& pool() { return *pool_; }
  std::span<Traffic> traffic() { return traffic_; }
  /// How many requests, on all loops, are waiting for ids.
  std::atomic<std::size_t>& waiting() { return waiting_; }

  /// The generator's, but never ready once the server is stopping.
  Status status() const;
  /// Never waits for the store.
  Snapshot snapshot(Duration max_pool_age);

  /// From now on the node says that it is not ready, and still issues.
  void announce_stop();
  /// Releases the worker number and the sequences. False if a background call is still blocked
  /// after a short wait: destroying the node would then wait for it.
  bool close();

 private:
  void on_event(const Event& event);

  Options options_;
  const EventHandler log_;
  const Identity identity_;
  const BootTime started_ = boot_now();
  std::string token_;
  std::vector<Traffic> traffic_;
  std::atomic<std::size_t> waiting_ = 0;
  std::atomic<bool> stopping_ = false;
  std::array<std::atomic<std::uint64_t>, all_alarms.size()> alarms_raised_{};

  // Each has threads that may use those above it.
  std::optional<Webhook> webhook_;
  std::optional<PoolCache> pool_;
  std::optional<Sequences> sequences_;
  GeneratorSlot generator_;
  BlockingPool blocking_;
};

}  // namespace firn::server
