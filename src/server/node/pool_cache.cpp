#include "server/node/pool_cache.hpp"

namespace firn::server {

std::shared_ptr<const PoolReading> PoolCache::get(Duration max_age) {
  const std::lock_guard lock(mutex_);
  if (!reading_ && (!last_attempt_ || boot_now() - *last_attempt_ >= max_age)) {
    reading_ = reader_.submit([this] { read(); });
  }
  return latest_;
}

void PoolCache::read() {
  Result<PoolInfo> info = space_.workers();
  const std::lock_guard lock(mutex_);
  // After a failure the old reading stands; its time shows that it is old.
  if (info) {
    latest_ = std::make_shared<PoolReading>(
        PoolReading{std::move(*info), to_timestamp(wall_now()), boot_now()});
  }
  last_attempt_ = boot_now();
  reading_ = false;
}

}  // namespace firn::server
