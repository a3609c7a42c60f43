#include "server/node/pool_shares.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/text/strings.hpp"
#include "server/limits.hpp"

namespace firn::server {

std::optional<std::string> PoolShares::refusal(const ClaimOrder& order) {
  const auto reading = pool_.get(std::chrono::seconds(2));
  if (!reading) return std::nullopt;

  std::uint64_t of_host = 0;
  std::uint64_t of_process = 0;
  const auto count = [&](const auto& holder) {
    if (holder.host != order.host) return;
    ++of_host;
    if (holder.pid == order.pid) ++of_process;
  };
  const std::lock_guard lock(mutex_);
  std::erase_if(changes_, [&](const auto& each) { return each.second.at < reading->begun_at; });
  for (const auto& [number, change] : changes_) {
    if (change.holder) count(*change.holder);
  }
  for (const WorkerInfo& worker : reading->info.workers) {
    const bool held = worker.remote && worker.state == WorkerInfo::State::held;
    if (held && !changes_.contains(worker.number)) count(worker);
  }

  const std::uint64_t size = reading->info.pool.size();
  if (of_process >= std::max(size / 2, limits::least_pool_share)) {
    return fmt::format(
        "process {} on {} holds {} of the pool's {} worker numbers, and gets no more: open one "
        "client and keep it, and let each process give its own host and pid",
        order.pid, quote(order.host), of_process, size);
  }
  if (of_host >= std::max(size - size / 4, limits::least_pool_share)) {
    return fmt::format(
        "the host {} holds {} of the pool's {} worker numbers, and gets no more: close clients "
        "before their processes end or, if it needs so many, set caller_limits = false on the "
        "servers",
        quote(order.host), of_host, size);
  }
  return std::nullopt;
}

void PoolShares::record(const ClientOrder& order, const ClientAnswer& answer) {
  if (!answer || std::holds_alternative<RenewOrder>(order)) return;
  pool_.note_change();
  const std::lock_guard lock(mutex_);
  if (const auto* claim = std::get_if<ClaimOrder>(&order)) {
    changes_[(*answer)->window.worker] = {boot_now(), *claim};
  } else {
    changes_[std::get<ReleaseOrder>(order).worker] = {boot_now(), std::nullopt};
  }
}

}  // namespace firn::server
