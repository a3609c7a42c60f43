#include "lib/sequence/record/hold_off.hpp"

#include <algorithm>

#include "lib/platform/try.hpp"

namespace firn {

Duration time_to_lift(const SequenceOptions& options) { return 3 * options.check; }

Duration time_trusted(const SequenceOptions& options) {
  const std::chrono::milliseconds longest = std::chrono::days(3650);
  return std::clamp(options.outage, {}, longest) + time_to_lift(options);
}

Duration recovery_hold(const Options& options) {
  // The hot counter goes on to the end of the second in which it was last fed.
  return time_trusted(options.sequences) + std::chrono::seconds(1) + options.max_skew;
}

void HoldOff::start_over(bool held) {
  recovery_.reset();
  if (!held) clock_read_at_.reset();
}

std::optional<Request> HoldOff::next_request(Now now, const SequenceRecord& record,
                                             const RandomSource& random) {
  if (!clock_read_at_) return Request{asked_ = Request::Kind::now};
  if (!record.recovering) return std::nullopt;
  if (!recovery_) return Request{asked_ = Request::Kind::read, recovery_key};
  if (recovery_->reached) return std::nullopt;

  attempt_ = {recovery_->fence, std::max(recovery_->hold, after_lifts(now)), true};
  return Request{asked_ = Request::Kind::swap, recovery_key, recovery_value_,
                 attempt_.encode(random)};
}

Result<void> HoldOff::receive(Now now, const Reply& reply) {
  if (asked_ == Request::Kind::now) {
    clock_read_at_ = now.boot;
    store_time_ = reply.time;
  } else if (asked_ == Request::Kind::swap) {
    recovery_ = reply.won ? std::optional(attempt_) : std::nullopt;
  } else if (reply.value) {
    recovery_ = FIRN_TRY(RecoveryRecord::decode(*reply.value));
    recovery_value_ = reply.value;
  } else {
    recovery_ = RecoveryRecord{.reached = true};
  }
  return {};
}

std::optional<Timestamp> HoldOff::end_of_hold(Now now, const SequenceRecord& record,
                                              bool lifting) const {
  Timestamp end = record.hold.value_or(Timestamp());
  if (record.recovering && recovery_) end = std::max(end, recovery_->hold);
  if (lifting) end = std::max(end, after_lifts(now));
  return end > time(now) ? std::optional(end) : std::nullopt;
}

Duration HoldOff::time_left(Now now, const SequenceRecord& record) const {
  if (!clock_read_at_ || !record.hold || record.recovering) return {};
  return std::max(*record.hold - time(now), Duration::zero());
}

// Never ahead of the store's clock.
WallTime HoldOff::time(Now now) const {
  if (!store_time_ || !clock_read_at_) return now.wall;
  return store_time_->time + (now.boot - *clock_read_at_);
}

Timestamp HoldOff::after_lifts(Now now) const {
  return to_timestamp(time(now) + time_to_lift_ + store_time_.value_or(StoreTime()).resolution);
}

}  // namespace firn
