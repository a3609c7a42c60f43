// The orders that come with a token.
#include <fmt/core.h>

#include <algorithm>

#include "lib/claims/claim_task.hpp"
#include "lib/platform/try.hpp"

namespace firn {
namespace {

// I3 and I4. A local generator's token, which the store shows, is of no use to a client.
bool bears_live_claim(const WorkerRecord& record, const std::string& token) {
  return record.token == token && !record.released && is_remote(record);
}

class Renewal final : public ClaimTask {
 public:
  Renewal(Grantor& grantor, RenewOrder order, Now arrival)
      : ClaimTask(grantor, order.wish, arrival),
        order_(std::move(order)),
        key_(worker_key(context().options().namespace_name, order_.worker)) {}

 private:
  Result<void> begin() override {
    return check_own_clock([this] {
      if (grantor().layout_checked) return read();
      return read_namespace([this](const NamespaceRecord*) { return read(); });
    });
  }

  Result<void> read() {
    return ask({Request::Kind::read, key_}, [this](const Reply& reply) { return swap(reply); });
  }

  // Always, even if the ceiling is high enough: a read grants nothing (I4).
  Result<void> swap(const Reply& found) {
    StoredWorker seen = FIRN_TRY(StoredWorker::decode(key_, found.value));
    if (!bears_live_claim(seen.record, order_.token)) return why_over(seen);
    const Geometry& geometry = context().geometry;
    const bool forgotten = seen.record.ceiling < order_.end;
    if (forgotten && !could_have_been_granted(order_.end)) return store_forgot();

    const Duration reserve = seen.record.reserve;
    const Position end = geometry.start_of(geometry.tick_at(order_.end));
    Claim& claim = claim_.emplace(context(), order_.worker, std::move(seen), end);
    return ask(claim.next_request().value(),
               [this, &claim, forgotten, reserve](const Reply& reply) {
                 if (claim.on_reply(reply) != Claim::Outcome::renewed) return read();
                 if (forgotten) report_lift();
                 return is_late(reserve) ? check_fence(grant_of(claim)) : finish(grant_of(claim));
               });
  }

  bool could_have_been_granted(Position end) const {
    const Geometry& geometry = context().geometry;
    const WallTime furthest = time() + context().options().max_skew + grantor().longest_reserve;
    return end <= geometry.start_of(
                      std::min(geometry.tick_containing(furthest) + 1, geometry.tick_count()));
  }

  // Whether the window has ended, or has missed a renewal and will have ended by somebody's clock.
  bool is_late(Duration reserve) const {
    const Geometry& geometry = context().geometry;
    const Duration left = geometry.time_of(geometry.tick_at(order_.end)) - time();
    return left < std::min<Duration>(reserve / 2, context().options().max_skew);
  }

  // A late claim may have had a successor that a restored store has forgotten. This comes after
  // the swap, so that it sees the fence of any restore that let the swap win.
  Result<void> check_fence(Grant grant) {
    return read_namespace([this, grant = std::move(grant)](const NamespaceRecord* record) {
      if (record && context().geometry.start_of(record->fence_tick) <= order_.end) {
        return finish(grant);
      }
      return Result<void>(over("lapsed, and the namespace has been fenced since"));
    });
  }

  Error why_over(const StoredWorker& found) const {
    const WorkerRecord& record = found.record;
    if (record.token == order_.token) return over("has been released");
    // A successor starts at this claim's ceiling, or where it was released; in that case nobody
    // is listening. Since the client cannot prove its claim, nothing is written or raised.
    if (!found.value || record.start < order_.end) return store_forgot();
    return over("is now held by " + describe_holder(record));
  }

  Error over(std::string_view what) const {
    return {ErrorCode::worker_taken, fmt::format("worker {} {}", order_.worker, what)};
  }

  Error store_forgot() const {
    return {ErrorCode::store_regressed,
            fmt::format("the store knows nothing of this window on worker {}, as after a restore "
                        "or a fail-over to a lagging replica",
                        order_.worker)};
  }

  void report_lift() const {
    context().reporter.log(
        Severity::warning,
        fmt::format("the record of worker {} lay below its client's window, and has been lifted; "
                    "if the store was restored, run `firn recover`",
                    order_.worker));
  }

  RenewOrder order_;
  std::string key_;
  std::optional<Claim> claim_;
};

class Release final : public ClaimTask {
 public:
  Release(Grantor& grantor, ReleaseOrder order, Now arrival)
      : ClaimTask(grantor, {}, arrival),
        order_(std::move(order)),
        key_(worker_key(context().options().namespace_name, order_.worker)) {}

 private:
  Result<void> begin() override {
    return ask({Request::Kind::read, key_}, [this](const Reply& reply) { return swap(reply); });
  }

  Result<void> swap(const Reply& found) {
    StoredWorker seen = FIRN_TRY(StoredWorker::decode(key_, found.value));
    // Perhaps it is a repeat, whose reply was lost. Either way there is nothing to give back.
    if (!bears_live_claim(seen.record, order_.token)) return finish(std::nullopt);
    context().reserve = seen.record.reserve;
    Claim claim(context(), order_.worker, std::move(seen), 0);
    claim.release_from(order_.first_unused);
    return ask(claim.next_request().value(),
               [this](const Reply& reply) { return reply.won ? finish(std::nullopt) : begin(); });
  }

  ReleaseOrder order_;
  std::string key_;
};

}  // namespace

std::unique_ptr<ClaimTask> make_task(Grantor& grantor, RenewOrder order, Now arrival) {
  return std::make_unique<Renewal>(grantor, std::move(order), arrival);
}

std::unique_ptr<ClaimTask> make_task(Grantor& grantor, ReleaseOrder order, Now arrival) {
  return std::make_unique<Release>(grantor, std::move(order), arrival);
}

}  // namespace firn
