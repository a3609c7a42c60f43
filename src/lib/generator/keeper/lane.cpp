#include "lib/generator/keeper/lane.hpp"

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
      confirmed_(context.now.boot) {}

std::optional<Request> Lane::next_request() {
  if (context_->now.boot - confirmed_ >= longest_silence) claim_.renew_now();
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
  if (const auto missing = claim_.take_missing()) context_->pulse_ask.missing = missing;
  if (asked_.kind == Request::Kind::swap && reply.won && !attempt_.released) {
    held_ = false;
    confirmed_ = context_->now.boot;
    acknowledged_ = attempt_.ceiling;
  }
  if (const auto after = claim_.window()) invariants_->check_growth(before, *after, acknowledged_);
  return outcome;
}

void Lane::release(std::uint64_t last_id) {
  claim_.release(last_id);
  const Position above =
      last_id == 0 ? 0 : context_->geometry.first_above(last_id, claim_.number());
  issued_end_ = std::min(above, acknowledged_);
}

void Lane::hold_until_renewed() {
  held_ = true;
  claim_.renew_now();
}

}  // namespace firn
