#include "lib/sequence/record/record_machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

/// For this long a record is trusted to say that nothing is left; a closing process may give some
/// back.
constexpr Duration exhaustion_holds = std::chrono::seconds(1);

}  // namespace

RecordMachine::RecordMachine(Setup setup, HotCounter& counter, RandomSource random)
    : SequenceMachine(std::move(setup.name),
                      Dispenser(counter, BlockPolicy::of(setup.record.definition, setup.options),
                                setup.calendar),
                      std::move(random)),
      key_(std::move(setup.key)),
      record_(std::move(setup.record)) {}

std::optional<Request> RecordMachine::next_request(Now now, bool continuing) {
  SequenceRecord record = record_at(now);
  const Block free = available(record);
  const std::uint64_t count = dispenser().want(free.size());
  if (count == 0 && !must_lift_ && !dispenser().in_need()) return std::nullopt;
  if (!continuing || asked_ == Request::Kind::swap) return ask(Request::Kind::read);
  if (count == 0 && !must_lift_) return std::nullopt;

  if (record.ceiling.period > std::max(record_.ceiling.period, allowed_period_)) {
    doubted_period_ = record.ceiling.period;
    return ask(Request::Kind::now);
  }
  if (record.ceiling.period != record_.ceiling.period) claim_start_.reset();
  record.ceiling.number = std::max(record.ceiling.number, free.first + count);
  const Block block{free.first, record.ceiling.number};
  dispenser().begin_reserving();
  return write(now, std::move(record), block);
}

SequenceRecord RecordMachine::record_at(Now now) const {
  SequenceRecord record = record_;
  record.enter(dispenser().calendar().period_at(now.wall), now.wall);
  return record;
}

Block RecordMachine::available(const SequenceRecord& record) const {
  Block free = record.unreserved();
  // I4: the store holds a write of this process that was never acknowledged. Its block has gone to
  // nobody, and the next swap, if that is acknowledged, grants it too.
  if (unconfirmed_ && unconfirmed_->value == value_ &&
      unconfirmed_->record.ceiling == record.ceiling) {
    free.first = unconfirmed_->block.first;
  }
  return free;
}

Request RecordMachine::ask(Request::Kind kind) {
  asked_ = kind;
  return {.kind = kind, .key = key_};
}

Request RecordMachine::write(Now now, SequenceRecord record, Block block) {
  Request request = ask(Request::Kind::swap);
  request.expected = value_;  // I2
  request.desired = record.revise(now.wall, random());
  unconfirmed_ = Write{std::move(record), request.desired, block};
  return request;
}

Result<void> RecordMachine::receive(Now now, const Reply& reply) {
  if (asked_ == Request::Kind::read) return receive_record(now, reply.value);
  if (asked_ == Request::Kind::now) return receive_time(reply.time);
  receive_outcome(now, reply.won);
  return {};
}

void RecordMachine::receive_outcome(Now now, bool won) {
  Write sent = *std::exchange(unconfirmed_, std::nullopt);
  if (!won) {
    ++lost_swaps_;
    claim_start_.reset();
    return;
  }
  record_ = std::move(sent.record);
  value_ = std::move(sent.value);
  seen_at_ = now.boot;
  granted_ = record_.ceiling;
  must_lift_ = false;
  if (!claim_start_) claim_start_ = sent.block.first;
  grant({sent.block}, record_.ceiling.period);
}

Result<void> RecordMachine::receive_record(Now now, const std::optional<std::string>& value) {
  auto found =
      FIRN_TRY(value ? SequenceRecord::decode(key_, *value) : Result<SequenceRecord>(record_));
  if (found.definition != record_.definition) {
    if (!must_lift_) note_regression(now, true);
    return Error(ErrorCode::store_regressed,
                 fmt::format("the sequence {} was made anew with another definition while it was "
                             "open: advance it past {}, then restart this process",
                             quote(name()), record_.ceiling.number));
  }

  if (!must_lift_ && (!value || has_regressed(found))) note_regression(now, !value);
  if (must_lift_) {
    found.jump_to(std::max(found.ceiling, record_.ceiling), now.wall);
    found.revision = std::max(found.revision, record_.revision);
  }
  if (found.ceiling.period > record_.ceiling.period &&
      found.ceiling.period > dispenser().calendar().period_at(now.wall)) {
    reporter().log(Severity::warning,
                   fmt::format("the sequence {} has gone on to {}, which this host's clock has not "
                               "reached; its numbers bear that date",
                               quote(name()), format_day(found.ceiling.period)));
  }
  if (value != value_) claim_start_.reset();
  record_ = std::move(found);
  value_ = value;
  seen_at_ = now.boot;
  return {};
}

// A lower ceiling alone proves nothing: another process may have given numbers back (I3).
bool RecordMachine::has_regressed(const SequenceRecord& found) const {
  return found.revision < record_.revision || found.ceiling < granted_ ||
         (found.revision == record_.revision && found.token != record_.token);
}

void RecordMachine::note_regression(Now now, bool missing) {
  must_lift_ = true;
  raise_regression(
      now, fmt::format(
               "the store has {} the sequence {}, which had reached {}: numbers may have been "
               "issued twice; run `firn sequence advance` with a number above all that are in use",
               missing ? "lost" : "forgotten writes to", quote(name()), record_.ceiling.number));
}

Result<void> RecordMachine::receive_time(const std::optional<StoreTime>& time) {
  FIRN_TRY(dispenser().calendar().check_start(doubted_period_, time));
  allowed_period_ = doubted_period_;
  return {};
}

void RecordMachine::review(Now now) {
  if (!must_lift_) age_regression(now);

  if (!dispenser().in_need() || !seen_at_ || now.boot - *seen_at_ > exhaustion_holds) return;
  if (outstanding() && asked_ == Request::Kind::swap) return;  // Numbers may be on their way.
  dispenser().refuse_beyond(available(record_at(now)), [&](std::uint64_t left) {
    const SequenceDefinition& definition = record_.definition;
    return Error(ErrorCode::sequence_exhausted,
                 fmt::format("the sequence {} has {} left up to its maximum, {}: {}", quote(name()),
                             left == 0 ? "no numbers" : "only " + with_commas(left), definition.max,
                             left > 0 ? "ask for fewer"
                             : definition.restart == Restart::never
                                 ? "create another that starts above it"
                                 : fmt::format("it restarts with the next {}",
                                               to_string(definition.restart))));
  });
  dispenser().serve(now);
}

// I3: no thread is issuing, the swap expects this process's own last write, and the ceiling stays
// above every number handed out and within the latest claim.
std::optional<Request> RecordMachine::release(Now now, Block unused) {
  if (!claim_start_ || unconfirmed_ || unused.size() == 0 || unused.end != record_.ceiling.number) {
    return std::nullopt;
  }
  SequenceRecord record = record_;
  record.ceiling.number = std::max(unused.first, *claim_start_);
  return write(now, std::move(record), {});
}

void RecordMachine::forget_claim() {
  unconfirmed_.reset();
  claim_start_.reset();
}

SequenceStatus RecordMachine::describe(Now now) const {
  SequenceStatus status;
  status.info = record_at(now).info(name(), now.wall, dispenser().policy().outage);
  status.lost_swaps = lost_swaps_;
  return status;
}

}  // namespace firn
