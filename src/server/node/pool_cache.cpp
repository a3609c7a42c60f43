#include "server/node/pool_cache.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace firn::server {

std::shared_ptr<const PoolReading> PoolCache::get(Duration max_age) {
  const std::lock_guard lock(mutex_);
  if (!reading_ && (!last_attempt_ || boot_now() - *last_attempt_ >= max_age)) {
    reading_ = reader_.submit([this] { read(); });
    changed_ = false;
  }
  return latest_;
}

void PoolCache::watch() {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  // The first reading follows the node's own claim.
  if (!last_attempt_) return;
  const Duration max_age = changed_ ? 2s : reporter_.is_raised(Alarm::pool_filling) ? 30s : 300s;
  lock.unlock();
  get(max_age);
}

void PoolCache::note_change() {
  const std::lock_guard lock(mutex_);
  changed_ = true;
}

std::vector<ActiveAlarm> PoolCache::alarms() const {
  const std::lock_guard lock(mutex_);
  return reporter_.active();
}

// Not by `free`, which is 0 behind a fence too.
void PoolCache::judge(const PoolInfo& info) {
  const std::uint64_t size = info.pool.size();
  const std::uint64_t taken = std::ranges::count_if(info.workers, [&](const WorkerInfo& worker) {
    return worker.state != WorkerInfo::State::free && info.pool.contains(worker.number);
  });
  const std::string figures =
      fmt::format("{} of the pool's {} worker numbers are taken", taken, size);
  // A pool that is just this node's own numbers is full on purpose. It clears a little lower, so
  // that a fleet at the mark does not raise it again and again.
  if (taken > size / 2 && size > options_.lanes) {
    reporter_.raise(Alarm::pool_filling, wall_now(),
                    figures +
                        ", so the fleet could not crash and return at once: `firn workers` shows "
                        "who holds them");
  } else if (taken <= size / 2 - size / 32 && reporter_.is_raised(Alarm::pool_filling)) {
    reporter_.clear(Alarm::pool_filling, figures);
  }
  for (const Event& event : reporter_.take_events()) options_.on_event(event);
}

void PoolCache::read() {
  const BootTime begun_at = boot_now();
  Result<PoolInfo> info = space_.workers();
  const std::lock_guard lock(mutex_);
  // After a failure the old reading stands; its time shows that it is old.
  if (info) {
    judge(*info);
    latest_ = std::make_shared<PoolReading>(
        PoolReading{std::move(*info), to_timestamp(wall_now()), boot_now(), begun_at});
  }
  last_attempt_ = boot_now();
  reading_ = false;
}

}  // namespace firn::server
