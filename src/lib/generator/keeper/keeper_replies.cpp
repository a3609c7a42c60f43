// What the keeper makes of the store's answers.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lib/driver/backoff.hpp"
#include "lib/generator/keeper/keeper.hpp"

namespace firn {

using namespace std::chrono_literals;

void Keeper::on_reply(Reply reply) {
  const Asker asker = *std::exchange(asker_, std::nullopt);
  if (asker == Asker::nobody) return;
  if (asker == Asker::lane) on_claim_outcome(lanes_[asking_lane_].on_reply(reply));
  if (reply.error) {
    if (asker == Asker::clock) clock_.postpone_comparison();
    on_store_error(*reply.error);
  } else if (asker == Asker::clock) {
    clock_.compare(asked_at_, reply.time);
  } else if (asker == Asker::chore) {
    chores_.pop_front();
  } else if (asker == Asker::namespace_watch) {
    on_namespace_reply(reply);
  } else if (asker == Asker::survey) {
    if (auto surveyed = survey_.on_reply(reply); !surveyed) on_cannot_claim(surveyed.error());
  }
}

void Keeper::on_namespace_reply(const Reply& reply) {
  if (closing()) return;
  if (auto read = namespace_watch_.on_reply(reply, context_.time); !read) {
    on_store_error(read.error());
  } else if (namespace_watch_.done()) {
    for (Lane& lane : lanes_) lane.on_fence(namespace_watch_.fence_tick());
  }
}

void Keeper::on_store_error(const Error& error) {
  ++context_.counters.store_errors;
  if (closing()) {
    // Nothing is lost: the numbers come free when their windows end.
    if (!lanes_.empty()) close_failure_ = error.with_context("the worker number was not released");
    lanes_.clear();
    chores_.clear();
    return;
  }

  // Putting the namespace back is not worth failing for again and again.
  if (!error.retry_after() && !needs_fence()) namespace_watch_.give_up();
  store_error_ = error;
  ++store_failures_;
  const std::uint64_t jitter = context_.settings.random();
  if (issuing()) {
    if (store_failures_ == 1) context_.reporter.log(Severity::warning, error.message());
    // The less of the window is left, the sooner it tries again.
    const Duration left = feed_.window_left(context_.time);
    const Duration longest = left > 0s ? std::clamp<Duration>(left / 8, 25ms, 5s) : 500ms;
    store_retry_at_ = context_.now.boot + backoff(store_failures_, 50ms, longest, jitter);
    return;
  }
  store_retry_at_ = context_.now.boot + backoff(store_failures_, open_backoff, 4s, jitter);
  if (!error.retry_after()) {
    open_failure_ = error;
  } else if (store_failures_ >= open_attempts) {
    open_failure_ = error.with_context(fmt::format("after {} tries", store_failures_));
  }
}

void Keeper::on_claim_outcome(Claim::Outcome outcome) {
  Lane& lane = lanes_[asking_lane_];
  const Claim& claim = lane.claim();
  Reporter& reporter = context_.reporter;
  switch (outcome) {
    case Claim::Outcome::nothing:
      return;
    case Claim::Outcome::granted:
    case Claim::Outcome::renewed:
      ++(outcome == Claim::Outcome::granted ? context_.counters.claims
                                            : context_.counters.renewals);
      if (lane.needs_fence()) namespace_watch_.look(survey_.registered());
      if (store_error_ && issuing()) reporter.log(Severity::info, "the store answers again");
      store_error_.reset();
      store_failures_ = 0;
      // The first write after a regression lifts the record; the second shows that it has held.
      if (++renewals_since_regression_ > static_cast<int>(context_.options().lanes)) {
        reporter.clear(Alarm::store_regressed, "the store's records have been lifted, and hold");
      }
      return;
    case Claim::Outcome::regressed:
      ++context_.counters.store_regressions;
      report_regression(claim);
      return;
    case Claim::Outcome::refused:
      chooser_.on_refused(claim);
      break;
    case Claim::Outcome::taken:
    case Claim::Outcome::ousted:
      on_claim_lost(lane, outcome);
      break;
    case Claim::Outcome::released:
      break;
  }
  if (auto drop = claim.node_to_drop()) chores_.push_back(std::move(*drop));
  lanes_.erase(lanes_.begin() + static_cast<std::ptrdiff_t>(asking_lane_));
}

void Keeper::report_regression(const Claim& claim) {
  namespace_watch_.look(survey_.registered());
  renewals_since_regression_ = 0;
  context_.reporter.raise(
      Alarm::store_regressed, context_.now.wall,
      fmt::format("the store has forgotten a write to worker {}, as after a restore or a fail-over "
                  "to a lagging replica; ids may repeat until `firn recover` is run",
                  claim.number()));
}

void Keeper::on_claim_lost(Lane& lane, Claim::Outcome outcome) {
  const Claim& claim = lane.claim();
  if (outcome == Claim::Outcome::taken) {
    if (const auto& window = lane.window()) feed_.keep_leftover(*window);
  } else if (!claim.rival_has_node()) {
    report_regression(claim);
  }
  ++context_.counters.workers_lost;
  context_.reporter.raise(
      Alarm::worker_lost, context_.now.wall,
      fmt::format("worker {} is now held by {}; claiming anew", claim.number(), claim.rival()));
  survey_.restart();
}

void Keeper::on_cannot_claim(const Error& error) {
  claim_error_ = error;
  if (phase_ == Phase::opening) open_failure_ = error;
  claim_retry_at_ = context_.now.boot + backoff(1, 1s, 1s, context_.settings.random());
  claim_deadline_.reset();
  survey_.restart();
  chooser_.reset();
}

}  // namespace firn
