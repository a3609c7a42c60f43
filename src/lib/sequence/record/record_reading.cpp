// What a RecordMachine makes of the record that it finds, and what it then tells its callers.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lib/platform/try.hpp"
#include "lib/sequence/definition.hpp"
#include "lib/sequence/record/changes.hpp"
#include "lib/sequence/record/record_machine.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

/// For this long a record is trusted to say that nothing is to be had. A closing process may give
/// numbers back, and an operator may raise the maximum or create the sequence again.
constexpr Duration refusal_holds = std::chrono::seconds(1);

}  // namespace

Result<void> RecordMachine::receive_record(Now now, const std::optional<std::string>& value) {
  SequenceRecord found = record_;
  if (value) found = FIRN_TRY(SequenceRecord::decode(key_, *value));
  if (value != value_) {
    claim_start_.reset();
    // A whole recovery may have passed unseen, and others may have been granted these numbers.
    if (now.boot >= watch_.trusted_until()) dispenser().discard();
  }

  const bool restarts_alike = found.definition.restart == record_.definition.restart;
  if (!must_lift_ && (!value || !restarts_alike || has_regressed(found))) {
    note_regression(now, !value);
  }
  if (!restarts_alike) return made_anew("restart");
  if (must_lift_) {
    // Without a hold, the store may have granted the numbers in hand a second time.
    if (!value || !found.held()) dispenser().discard();
    found = lifted(std::move(found), record_, now.wall);
    // A recovery could not mark a record that was not there.
    if (!value) found.recovering = true;
  }
  if (found.definition.zone != record_.definition.zone) return made_anew("time zone");

  adopt(now, std::move(found));
  value_ = value;
  answered_at_ = now.boot;
  hold_.start_over(record_.held() || must_lift_);
  if (!must_lift_) confirm();
  return {};
}

// A lower ceiling alone proves nothing, since another process may have given numbers back (I3).
// Under a hold it is enough: this process may be the only one left that has seen the higher.
bool RecordMachine::has_regressed(const SequenceRecord& found) const {
  return found.revision < record_.revision || found.ceiling < granted_ ||
         (found.revision == record_.revision && found.token != record_.token) ||
         (found.held() && (found.ceiling < record_.ceiling || found.edition < record_.edition)) ||
         !has_patterns_of(found, record_);
}

void RecordMachine::note_regression(Now now, bool missing) {
  must_lift_ = true;
  forget_claim();
  report_regression(
      now,
      fmt::format("the store has {} the sequence {}, which had reached {}: numbers may repeat "
                  "unless `firn recover` has been run since",
                  missing ? "lost" : "forgotten writes to", quote(name()), record_.ceiling.number));
}

Error RecordMachine::made_anew(std::string_view how) {
  dispenser().discard();
  announce(record_.definition, true);
  return {must_lift_ ? ErrorCode::store_regressed : ErrorCode::closed,
          fmt::format("the sequence {} was made anew with another {} while it was open, and had "
                      "reached {}: open it again",
                      quote(name()), how, record_.ceiling.number)};
}

void RecordMachine::adopt(Now now, SequenceRecord found) {
  if (found.ceiling.period > record_.ceiling.period &&
      found.ceiling.period > dispenser().calendar().period_at(now.wall)) {
    reporter().log(Severity::warning,
                   fmt::format("the sequence {} has gone on to {}, which this host's clock has not "
                               "reached; its numbers bear that date",
                               quote(name()), format_day(found.ceiling.period)));
  }
  if (found.dropped || (found.definition.strict && !record_.definition.strict)) {
    dispenser().discard();
  }
  if (found.floor > 0) dispenser().discard_below(found.ceiling.period, found.floor);
  dispenser().set_policy(BlockPolicy::of(found.definition, options_));
  announce(found.definition, found.dropped);
  record_ = std::move(found);
}

void RecordMachine::confirm() {
  watch_.confirm();
  dispenser().trust_until(watch_.trusted_until());
}

void RecordMachine::review(Now now) {
  if (!must_lift_) age_regression(now);
  if (value_ && !must_lift_ && !outstanding()) {
    watch_.confirm_by_listing(now.boot, *value_);
    dispenser().trust_until(watch_.trusted_until());
  }

  if (!dispenser().in_need()) return;
  const bool recent = answered_at_ && now.boot - *answered_at_ <= refusal_holds;
  if (auto error = refusal(now); error && (recent || !record_.dropped)) {
    return dispenser().refuse_all(*error);
  }
  if (!recent || must_lift_ || record_.held()) return;
  if (outstanding() && asked_ == Asked::outcome) return;  // Numbers may be on their way.
  dispenser().refuse_beyond(available(record_at(now)),
                            [&](std::uint64_t left) { return exhausted(left); });
  dispenser().serve(now);
}

std::optional<Error> RecordMachine::refusal(Now now) const {
  if (record_.dropped) return no_such_sequence(name());
  const Duration left = hold_.time_left(now, record_);
  if (left == Duration::zero()) return std::nullopt;
  return Error(
      ErrorCode::store_unavailable,
      fmt::format("the sequence {} is on hold after a restore, so that the processes that "
                  "have its numbers can say so: it goes on in {}",
                  quote(name()), format_duration(std::chrono::ceil<std::chrono::seconds>(left))),
      left);
}

Error RecordMachine::exhausted(std::uint64_t left) const {
  const SequenceDefinition& definition = record_.definition;
  std::string cure = "raise it with `firn sequence alter`";
  if (definition.restart != Restart::never) {
    cure = fmt::format("it restarts with the next {}", to_string(definition.restart));
  }
  return {ErrorCode::sequence_exhausted,
          fmt::format("the sequence {} has {} left up to its maximum, {}: {}", quote(name()),
                      left == 0 ? "no numbers" : "only " + with_commas(left), definition.max,
                      left > 0 ? "ask for fewer" : cure)};
}

SequenceStatus RecordMachine::describe(Now now) const {
  SequenceRecord record = record_at(now);
  if (record.ceiling.period == granted_.period) {
    record.count_as_used(dispenser().issued() - std::min(dispenser().issued(), reported_));
  }
  SequenceStatus status;
  status.info = record.info(name(), now.wall, dispenser().calendar());
  status.problem = refusal(now);
  status.lost_swaps = lost_swaps_;
  if (const auto age = watch_.age(now.boot)) status.age = to_millis(*age);
  return status;
}

}  // namespace firn
