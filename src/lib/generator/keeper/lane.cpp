#include "lib/generator/keeper/lane.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace firn {
namespace {

WorkerRecord written_by(const Request& swap) {
  return WorkerRecord::decode(swap.key, swap.desired).value_or(WorkerRecord());
}

}  // namespace

Lane::Lane(KeeperContext& context, Invariants& invariants, Claim claim)
    : context_(&context),
      invariants_(&invariants),
      claim_(std::move(claim)),
      confirmed_(context.now),
      reserve_(context.reserve) {}

std::optional<Request> Lane::next_request() {
  if (context_->now.boot - confirmed_.boot >= longest_silence) claim_.renew_now();
  std::optional<Request> request = claim_.next_request();
  if (!request) return request;
  asked_ = *request;
  if (asked_.kind == Request::Kind::swap) {
    attempt_ = written_by(asked_);
    invariants_->check_write(attempt_.ceiling, issued_end_.value_or(acknowledged_));
  }
  return request;
}

Claim::Outcome Lane::on_reply(Reply& reply) {
  if (asked_.kind == Request::Kind::read && !reply.error) {
    if (auto found = StoredWorker::decode(asked_.key, reply.value); !found) {
      reply.error = found.error();
    }
  }
  const std::optional<Window> before = claim_.window();
  const Claim::Outcome outcome = claim_.on_reply(reply);
  if (asked_.kind == Request::Kind::swap && reply.won && !attempt_.released) {
    needs_fence_ = needs_fence_ || (attempt_.ceiling > acknowledged_ && swap_was_late());
    confirmed_ = context_->now;
    reserve_ = attempt_.reserve;
    acknowledged_ = attempt_.ceiling;
  }
  if (const auto after = claim_.window()) invariants_->check_growth(before, *after, acknowledged_);
  return outcome;
}

// Judged when the answer has come, so that a pause anywhere counts, and by the wall clock as well,
// since a paused virtual machine's boot clock stands still.
bool Lane::swap_was_late() const {
  // No window stood between the survey and a first swap, however soon that came.
  if (acknowledged_ == 0) return true;
  const Duration slack = std::min<Duration>(context_->options().max_skew, reserve_ / 2);
  // Another host's clock may be ahead, and see the window's end that much sooner.
  const Geometry& geometry = context_->geometry;
  return std::max(context_->now.wall, context_->latest) + slack >
         geometry.time_of(geometry.tick_at(acknowledged_));
}

void Lane::release(std::uint64_t last_id) {
  claim_.release(last_id);
  const Position above =
      last_id == 0 ? 0 : context_->geometry.first_above(last_id, claim_.number());
  issued_end_ = std::min(above, acknowledged_);
}

void Lane::on_fence(std::uint64_t tick) {
  const std::optional<Window> granted = claim_.window();
  if (!std::exchange(needs_fence_, false) || !granted) return;
  const Position fence = context_->geometry.start_of(tick);
  if (fence <= std::max(floor_, usable_ ? usable_->end : granted->start)) return;
  floor_ = fence;
  if (const auto until = fenced_until()) {
    context_->reporter.log(
        Severity::warning,
        fmt::format("worker {} was renewed late and the namespace is fenced, so the store may have "
                    "forgotten another holder: its ids wait until {}",
                    claim_.number(), format_time(to_timestamp(*until))));
  }
}

std::optional<WallTime> Lane::fenced_until() const {
  const WallTime end = context_->geometry.time_of(context_->geometry.tick_at(floor_));
  return floor_ > 0 && end > context_->latest ? std::optional(end) : std::nullopt;
}

const std::optional<Window>& Lane::window() {
  const std::optional<Window> granted = claim_.window();
  if (!granted) {
    usable_.reset();
  } else if (!needs_fence_ && !fenced_until() && floor_ < granted->end) {
    usable_ = {granted->worker, std::max(granted->start, floor_), granted->end};
  }
  return usable_;
}

}  // namespace firn
