#include "lib/registry/namespace_watch.hpp"

#include <algorithm>
#include <utility>

#include "lib/platform/try.hpp"
#include "lib/registry/recovery_record.hpp"

namespace firn {

Result<NamespaceRecord> behind_recovery_fence(NamespaceRecord record,
                                              const std::optional<std::string>& recovery,
                                              WallTime now) {
  if (!recovery) return record;
  const auto recovered = FIRN_TRY(RecoveryRecord::decode(*recovery));
  const Timestamp fence = recovered.fence;
  // A fence that has passed guards nothing, and would rule out backfill.
  if (fence <= to_timestamp(now)) return record;
  const Geometry geometry(record.layout);
  const std::uint64_t tick = std::min(geometry.tick_containing(fence) + 1, geometry.tick_count());
  record.fence_tick = std::max(record.fence_tick, tick);
  return record;
}

NamespaceWatch::NamespaceWatch(const Options& options)
    : key_(namespace_key(options.namespace_name)), may_create_(options.create) {}

void NamespaceWatch::look(NamespaceRecord known) {
  record_ = std::move(known);
  stage_ = Stage::read_namespace;
}

Request NamespaceWatch::next_request() const {
  if (stage_ == Stage::put_back) return {Request::Kind::swap, key_, {}, record_.encode()};
  return {Request::Kind::read, stage_ == Stage::read_recovery ? recovery_key : key_};
}

Result<void> NamespaceWatch::on_reply(const Reply& reply, WallTime now) {
  if (stage_ == Stage::put_back) {
    stage_ = reply.won ? Stage::done : Stage::read_namespace;
  } else if (stage_ == Stage::read_recovery) {
    const std::uint64_t fence_before = record_.fence_tick;
    record_ = FIRN_TRY(behind_recovery_fence(record_, reply.value, now));
    ++record_.revision;
    // With create = false a wiped store must go on refusing new claims until it is recovered.
    stage_ = may_create_ || record_.fence_tick > fence_before ? Stage::put_back : Stage::done;
  } else if (reply.value) {
    record_ = FIRN_TRY(NamespaceRecord::decode(key_, *reply.value));
    stage_ = Stage::done;
  } else {
    stage_ = Stage::read_recovery;
  }
  return {};
}

}  // namespace firn
