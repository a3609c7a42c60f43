#include "lib/sequence/record/store_source.hpp"

#include <fmt/format.h>

#include "lib/platform/try.hpp"
#include "lib/registry/records.hpp"
#include "lib/registry/recovery_record.hpp"
#include "lib/sequence/definition.hpp"
#include "lib/sequence/record/changes.hpp"
#include "lib/sequence/record/hold_off.hpp"
#include "lib/sequence/record/record_machine.hpp"
#include "lib/sequence/retry.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

std::string name_in(const Record& record) { return record.key.substr(record.key.rfind('/') + 1); }

Result<void> check_next(const SequenceRecord& record, const std::string& name, std::uint64_t next,
                        bool may_be_past) {
  if (next > record.definition.max) {
    return invalid(fmt::format("{} is above the maximum of the sequence {}: use {} or less", next,
                               quote(name), record.definition.max));
  }
  // After a restore, holders may have lifted the record past all that the operator knows of.
  if (next >= record.ceiling.number || may_be_past || record.held()) return {};
  return invalid(
      fmt::format("the sequence {} is already at {}, and only goes upward: {} would repeat numbers",
                  quote(name), record.ceiling.number, next));
}

}  // namespace

StoreSource::StoreSource(Options options, StoreAddress address)
    : options_(std::move(options)), address_(std::move(address)) {}

Result<void> StoreSource::check() {
  const auto opened = connection();
  return opened ? Result<void>() : opened.error();
}

Result<std::shared_ptr<Connection>> StoreSource::connection() {
  if (const auto* own = connection_.find()) return *own;
  const auto opened = FIRN_TRY(Connection::open(address_));
  return connection_.get([&] { return std::make_unique<std::shared_ptr<Connection>>(opened); });
}

// Needs connection() to have succeeded in this process.
std::shared_ptr<SharedListing> StoreSource::listing() {
  return listing_.get([&] {
    return std::make_unique<std::shared_ptr<SharedListing>>(
        SharedListing::start(options_, *connection_.find()));
  });
}

Result<Reply> StoreSource::call(const Request& request) {
  const auto opened = FIRN_TRY(connection());
  Reply reply = opened->call(request, options_.store_timeout);
  if (reply.error) return *reply.error;
  return reply;
}

Result<Reply> StoreSource::call_in_namespace(const Request& request) {
  if (!options_.create && !namespace_found_) {
    const auto reply =
        FIRN_TRY(call({Request::Kind::read, namespace_key(options_.namespace_name)}));
    if (!reply.value) return namespace_missing(options_.namespace_name);
    namespace_found_ = true;
  }
  return call(request);
}

Result<std::optional<StoreSource::Stored>> StoreSource::read(const std::string& name) {
  const std::string key = sequence_key(options_.namespace_name, name);
  auto reply = FIRN_TRY(call_in_namespace({Request::Kind::read, key}));
  if (!reply.value) return std::nullopt;
  auto record = FIRN_TRY(SequenceRecord::decode(key, *reply.value));
  return Stored{std::move(record), std::move(*reply.value)};
}

Result<std::vector<Record>> StoreSource::records() {
  auto reply = FIRN_TRY(retry_for(options_.timeout, [&] {
    return call_in_namespace({Request::Kind::list, sequences_directory(options_.namespace_name)});
  }));
  return std::move(reply.records);
}

// A lost swap is a passing failure, like an unknown outcome: the caller reads again (I4).
Result<void> StoreSource::swap(const std::string& name, std::optional<std::string> expected,
                               std::string desired) {
  const auto reply =
      FIRN_TRY(call({Request::Kind::swap, sequence_key(options_.namespace_name, name),
                     std::move(expected), std::move(desired)}));
  if (reply.won) return {};
  return Error(ErrorCode::store_unavailable,
               fmt::format("other processes keep writing the sequence {}: try again", quote(name)),
               Duration::zero());
}

Result<std::optional<SequenceRecipe>> StoreSource::find(const std::string& name) {
  const auto stored = FIRN_TRY(retry_for(options_.timeout, [&] { return read(name); }));
  if (!stored || stored->record.dropped) return std::nullopt;
  const SequenceRecord& record = stored->record;
  const auto calendar = FIRN_TRY(Calendar::load(record.definition));

  const RecordMachine::Setup setup{name, sequence_key(options_.namespace_name, name), record,
                                   calendar, options_.sequences};
  const auto make_machine = [setup, self = shared_from_this()](HotCounter& counter) {
    RecordMachine::Setup own = setup;
    own.listing = [listing = self->listing(), key = setup.key](const std::string& value) {
      return listing->confirms(key, value);
    };
    return std::make_unique<RecordMachine>(std::move(own), counter, system_random);
  };
  return SequenceRecipe{.info = record.info(name, wall_now(), calendar),
                        .calendar = calendar,
                        .connect = [self = shared_from_this()] { return self->connection(); },
                        .make_machine = make_machine};
}

Result<std::vector<std::string>> StoreSource::names() {
  const auto found = FIRN_TRY(records());
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const Record& stored : found) {
    // One that cannot be read is kept, so that asking for it tells what is wrong.
    const auto record = SequenceRecord::decode(stored.key, stored.value);
    if (!record || !record->dropped) names.push_back(name_in(stored));
  }
  return names;
}

Result<std::vector<SequenceInfo>> StoreSource::list() {
  const auto found = FIRN_TRY(records());
  const WallTime now = wall_now();
  std::vector<SequenceInfo> infos;
  for (const Record& stored : found) {
    auto record = FIRN_TRY(SequenceRecord::decode(stored.key, stored.value));
    if (record.dropped) continue;
    // A zone that this host lacks is no reason to hide the sequence.
    const Calendar calendar = Calendar::load(record.definition).value_or(Calendar());
    record.enter(calendar.period_at(now), now);
    infos.push_back(record.info(name_in(stored), now, calendar));
  }
  return infos;
}

Result<bool> StoreSource::create(const std::string& name, const SequenceDefinition& definition) {
  std::string written;
  return retry_for(options_.timeout, [&]() -> Result<bool> {
    const auto stored = FIRN_TRY(read(name));
    if (stored && !stored->record.dropped) {
      if (stored->record.definition == definition) return stored->value == written;
      return invalid(fmt::format(
          "the sequence {} already exists with another definition: see `firn sequence list`, "
          "change it with `firn sequence alter`, or choose another name",
          quote(name)));
    }
    const WallTime now = wall_now();
    SequenceRecord record = stored ? stored->record : SequenceRecord::initial(definition, now);
    if (stored) {
      FIRN_TRY(end_hold_if_over(record));
      FIRN_TRY(reuse_record(record, name, definition, now));
    } else {
      // It may be one that a restore has lost, and whose holders have yet to put it back.
      record.recovering = FIRN_TRY(recovery_under_way());
    }
    written = record.revise(now, system_random);
    FIRN_TRY(swap(name, stored ? std::optional(stored->value) : std::nullopt, written));
    return true;
  });
}

// The hold of a sequence that nobody has open is still in its record, however long ago it ran out.
Result<void> StoreSource::end_hold_if_over(SequenceRecord& record) {
  if (!record.held()) return {};
  HoldOff hold(time_to_lift(options_.sequences));
  while (const auto request = hold.next_request(read_clocks(), record, system_random)) {
    const auto reply = FIRN_TRY(call(*request));
    FIRN_TRY(hold.receive(read_clocks(), reply));
  }
  record.hold = hold.end_of_hold(read_clocks(), record, false);
  record.recovering = false;
  return {};
}

Result<bool> StoreSource::recovery_under_way() {
  const auto reply = FIRN_TRY(call({Request::Kind::read, recovery_key}));
  if (!reply.value) return false;
  const auto recovery = FIRN_TRY(RecoveryRecord::decode(*reply.value));
  return !recovery.reached || recovery.hold + options_.max_skew > wall_now();
}

Result<void> StoreSource::enter_current_period(SequenceRecord& record) {
  const auto calendar = FIRN_TRY(Calendar::load(record.definition));
  const WallTime now = wall_now();
  const Period period = calendar.period_at(now);
  if (period <= record.ceiling.period) return {};
  const auto reply = FIRN_TRY(call({Request::Kind::now}));
  record.enter(period, now);
  return calendar.check_start(period, reply.time);
}

Result<StoreSource::Stored> StoreSource::read_existing(const std::string& name) {
  auto stored = FIRN_TRY(read(name));
  if (!stored || stored->record.dropped) return no_such_sequence(name);
  return std::move(*stored);
}

Result<void> StoreSource::edit(const std::string& name,
                               const std::function<Result<void>(SequenceRecord&)>& change) {
  return retry_for(options_.timeout, [&]() -> Result<void> {
    auto stored = FIRN_TRY(read_existing(name));
    FIRN_TRY(change(stored.record));
    return swap(name, stored.value, stored.record.revise(wall_now(), system_random));
  });
}

Result<void> StoreSource::advance(const std::string& name, std::uint64_t next) {
  bool was_upward = false;
  return edit(name, [&](SequenceRecord& record) -> Result<void> {
    FIRN_TRY(enter_current_period(record));
    FIRN_TRY(check_next(record, name, next, was_upward));
    was_upward = true;
    // Written even if it is there already: that ends the last writer's right to lower it (I3).
    record.advance_to(next, wall_now());
    return {};
  });
}

Result<SequenceInfo> StoreSource::check_advance(const std::string& name, std::uint64_t next) {
  return retry_for(options_.timeout, [&]() -> Result<SequenceInfo> {
    auto stored = FIRN_TRY(read_existing(name));
    FIRN_TRY(enter_current_period(stored.record));
    FIRN_TRY(check_next(stored.record, name, next, false));
    const auto calendar = FIRN_TRY(Calendar::load(stored.record.definition));
    return stored.record.info(name, wall_now(), calendar);
  });
}

Result<void> StoreSource::alter(const std::string& name, const SequenceChange& change) {
  return edit(name, [&](SequenceRecord& record) -> Result<void> {
    FIRN_TRY(end_hold_if_over(record));
    return alter_record(record, name, change);
  });
}

Result<void> StoreSource::drop(const std::string& name) {
  bool sent = false;
  Result<void> dropped = edit(name, [&](SequenceRecord& record) -> Result<void> {
    FIRN_TRY(end_hold_if_over(record));
    sent = true;
    return drop_record(record, name);
  });
  // A swap whose outcome was unknown has dropped it after all.
  if (!dropped && sent && dropped.error().code() == ErrorCode::unknown_sequence) return {};
  return dropped;
}

}  // namespace firn
