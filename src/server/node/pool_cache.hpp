#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include <firn/namespace.hpp>

#include "lib/platform/clock.hpp"
#include "server/node/blocking_pool.hpp"

namespace firn::server {

struct PoolReading {
  PoolInfo info;
  Timestamp as_of;
  BootTime read_at;
};

/// The namespace's worker numbers, for the status page and the metrics. The store is read only
/// while somebody looks, so that a fleet does not keep listing itself.
class PoolCache {
 public:
  explicit PoolCache(Namespace space) : space_(std::move(space)) {}

  /// The latest reading, or null. Starts the next in the background if this one is over `max_age`.
  std::shared_ptr<const PoolReading> get(Duration max_age);
  void shut_down() { reader_.shut_down(); }
  bool wait_until_idle(std::chrono::milliseconds limit) { return reader_.wait_until_idle(limit); }

 private:
  void read();

  Namespace space_;
  std::mutex mutex_;
  std::shared_ptr<const PoolReading> latest_;
  std::optional<BootTime> last_attempt_;
  bool reading_ = false;
  BlockingPool reader_{1, 1};
};

}  // namespace firn::server
