#include "server/http/documents.hpp"

#include <nlohmann/json.hpp>

#include <firn/version.hpp>

namespace firn::server {
namespace {

using Json = nlohmann::ordered_json;

/// Host names and messages may hold bytes that are not UTF-8.
std::string serialize(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// JavaScript would round it as a number.
Json wide(std::uint64_t number) { return std::to_string(number); }

template <typename Length>
Json millis_or_null(const std::optional<Length>& duration) {
  return duration ? Json(std::chrono::milliseconds(*duration).count()) : Json();
}

Json time_or_null(const std::optional<Timestamp>& time) {
  return time ? Json(format_time(*time)) : Json();
}

Json describe(const std::optional<Error>& error) {
  if (!error) return nullptr;
  return {{"code", to_string(error->code())}, {"message", error->message()}};
}

Json describe(const Field& field) {
  return {{"name", field.name}, {"bits", field.bits}, {"shift", field.shift}};
}

Json describe(const ActiveAlarm& alarm) {
  return {{"name", to_string(alarm.alarm)},
          {"message", alarm.message},
          {"since", format_time(alarm.since)}};
}

Json describe(const SequenceStatus& sequence) {
  return {{"name", sequence.info.name},
          {"source", sequence.info.source},
          {"ready", sequence.ready},
          {"problem", describe(sequence.problem)},
          {"in_hand", wide(sequence.in_hand)},
          {"left", wide(sequence.info.remaining)},
          {"per_second", sequence.info.rate},
          {"time_left_ms", millis_or_null(sequence.info.time_left)}};
}

template <typename Item>
Json describe_each(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describe(const Layout& layout) {
  return {{"name", layout.name()},
          {"fields", describe_each(layout.fields())},
          {"tick_ms", layout.tick().count()},
          {"epoch", format_time(layout.epoch())},
          {"epoch_ms", layout.epoch().time_since_epoch().count()},
          {"end", format_time(layout.end())},
          {"ids_per_tick", wide(layout.ids_per_tick())},
          {"worker_count", wide(layout.worker_count())}};
}

Json describe(const PoolReading& reading) {
  Json holders = Json::array();
  for (const WorkerInfo& worker : reading.info.workers) {
    if (worker.state == WorkerInfo::State::free) continue;
    holders.push_back({{"number", wide(worker.number)},
                       {"state", to_string(worker.state)},
                       {"host", worker.host},
                       {"pid", worker.pid},
                       {"ceiling", time_or_null(worker.ceiling)}});
  }
  return {{"as_of", format_time(reading.as_of)},
          {"age_ms", to_millis(boot_now() - reading.read_at).count()},
          {"fence", time_or_null(reading.info.fence)},
          {"numbers", reading.info.pool.to_string()},
          {"size", wide(reading.info.pool.size())},
          {"free", wide(reading.info.free)},
          {"holders", std::move(holders)}};
}

}  // namespace

std::string problem_json(const Problem& problem) {
  const StatusText& status = text_of(problem.status);
  return serialize({{"title", status.reason()},
                    {"status", status.number},
                    {"code", problem.code},
                    {"detail", problem.detail}});
}

std::string status_json(const NodeReport& node, const NamespaceReport& space) {
  const Snapshot& snapshot = space.snapshot;
  const Status& status = snapshot.status;
  const Traffic& traffic = space.traffic;
  Json workers = Json::array();
  for (const std::uint64_t worker : status.workers) workers.push_back(wide(worker));
  Json counters;
  for (const NamedCounter& counter : generator_counters) {
    counters[std::string(counter.name)] = wide(status.counters.*counter.value);
  }

  return serialize({{"ready", status.ready},
                    {"state", snapshot.state},
                    {"problem", describe(status.problem)},
                    {"version", version()},
                    {"host", snapshot.identity.host},
                    {"namespace", snapshot.identity.namespace_name},
                    {"store", snapshot.identity.store},
                    {"store_id", status.store_id.empty() ? Json() : Json(status.store_id)},
                    {"time", format_time(snapshot.time)},
                    {"uptime_ms", node.uptime.count()},
                    {"layout", describe(snapshot.identity.layout)},
                    {"workers", std::move(workers)},
                    {"window_left_ms", status.window_left.count()},
                    {"reserve_ms", status.reserve.count()},
                    {"time_left_ms", status.time_left.count()},
                    {"clock_skew_ms", millis_or_null(status.clock_skew)},
                    {"alarms", describe_each(status.alarms)},
                    {"counters", std::move(counters)},
                    {"served",
                     {{"ids", wide(traffic.ids.get())},
                      {"uuids", wide(traffic.uuids.get())},
                      {"sequence_numbers", wide(traffic.sequence_numbers.get())},
                      {"requests", wide(traffic.requests())}}},
                    {"connections", node.connections.open()},
                    {"pool", snapshot.pool ? describe(*snapshot.pool) : Json()},
                    {"sequences", describe_each(snapshot.sequences)}});
}

std::string namespaces_json(const std::vector<const Mount*>& mounts) {
  Json list = Json::array();
  for (const Mount* mount : mounts) {
    const Status status = mount->space->status();
    list.push_back({{"name", mount->space->name()},
                    {"default", mount->is_default},
                    {"layout", mount->space->options().layout.to_string()},
                    {"ready", status.ready},
                    {"problem", describe(status.problem)}});
  }
  return serialize(list);
}

std::string string_array_json(std::span<const std::string> texts) {
  return serialize(Json::array_t(texts.begin(), texts.end()));
}

}  // namespace firn::server
