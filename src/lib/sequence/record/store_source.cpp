#include "lib/sequence/record/store_source.hpp"

#include <fmt/format.h>

#include "lib/platform/try.hpp"
#include "lib/registry/records.hpp"
#include "lib/sequence/definition.hpp"
#include "lib/sequence/record/record_machine.hpp"
#include "lib/sequence/retry.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

std::string name_in(const Record& record) { return record.key.substr(record.key.rfind('/') + 1); }

}  // namespace

StoreSource::StoreSource(Options options, StoreAddress address)
    : options_(std::move(options)), address_(std::move(address)) {}

Result<void> StoreSource::check() {
  const auto opened = connection();
  return opened ? Result<void>() : opened.error();
}

Result<Connection*> StoreSource::connection() {
  if (const auto* own = connection_.find()) return own->get();
  const auto opened = FIRN_TRY(Connection::open(address_));
  return connection_.get([&] { return std::make_unique<std::shared_ptr<Connection>>(opened); })
      .get();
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
  if (!stored) return std::nullopt;
  const SequenceRecord& record = stored->record;
  const auto calendar = FIRN_TRY(Calendar::load(record.definition));

  const RecordMachine::Setup setup{name, sequence_key(options_.namespace_name, name), record,
                                   calendar, options_.sequences};
  return SequenceRecipe{.info = record.info(name, wall_now(), options_.sequences.outage),
                        .calendar = calendar,
                        .connect = [address = address_] { return Connection::open(address); },
                        .make_machine =
                            [setup](HotCounter& counter) {
                              return std::make_unique<RecordMachine>(setup, counter, system_random);
                            }};
}

Result<std::vector<std::string>> StoreSource::names() {
  const auto found = FIRN_TRY(records());
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const Record& record : found) names.push_back(name_in(record));
  return names;
}

Result<std::vector<SequenceInfo>> StoreSource::list() {
  const auto found = FIRN_TRY(records());
  const WallTime now = wall_now();
  std::vector<SequenceInfo> infos;
  for (const Record& stored : found) {
    auto record = FIRN_TRY(SequenceRecord::decode(stored.key, stored.value));
    // A zone that this host lacks is no reason to hide the sequence.
    if (const auto calendar = Calendar::load(record.definition)) {
      record.enter(calendar->period_at(now), now);
    }
    infos.push_back(record.info(name_in(stored), now, options_.sequences.outage));
  }
  return infos;
}

Result<bool> StoreSource::create(const std::string& name, const SequenceDefinition& definition) {
  std::string written;
  return retry_for(options_.timeout, [&]() -> Result<bool> {
    const auto stored = FIRN_TRY(read(name));
    if (stored) {
      if (stored->record.definition == definition) return stored->value == written;
      return invalid(fmt::format(
          "the sequence {} already exists with another definition, which cannot be changed: see "
          "`firn sequence list`, or choose another name",
          quote(name)));
    }
    const WallTime now = wall_now();
    written = SequenceRecord::initial(definition, now).revise(now, system_random);
    FIRN_TRY(swap(name, std::nullopt, written));
    return true;
  });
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

Result<void> StoreSource::advance(const std::string& name, std::uint64_t next) {
  bool was_upward = false;
  return retry_for(options_.timeout, [&]() -> Result<void> {
    auto stored = FIRN_TRY(read(name));
    if (!stored) return no_such_sequence(name);
    SequenceRecord& record = stored->record;
    FIRN_TRY(enter_current_period(record));
    if (next > record.definition.max) {
      return invalid(fmt::format("{} is above the maximum of the sequence {}: use {} or less", next,
                                 quote(name), record.definition.max));
    }
    if (next < record.ceiling.number && !was_upward) {
      return invalid(fmt::format(
          "the sequence {} is already at {}, and only goes upward: {} would repeat numbers",
          quote(name), record.ceiling.number, next));
    }
    was_upward = true;
    // Written even if it is there already: that ends the last writer's right to lower it (I3).
    const WallTime now = wall_now();
    record.jump_to({record.ceiling.period, std::max(next, record.ceiling.number)}, now);
    return swap(name, stored->value, record.revise(now, system_random));
  });
}

}  // namespace firn
