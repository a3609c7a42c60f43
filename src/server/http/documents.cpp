#include "server/http/documents.hpp"

#include <fmt/core.h>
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
                       {"ceiling", worker.ceiling ? Json(format_time(*worker.ceiling)) : Json()}});
  }
  return {{"as_of", format_time(reading.as_of)},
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

std::string status_json(const Snapshot& snapshot) {
  const Status& status = snapshot.status;
  const Traffic& traffic = snapshot.traffic;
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
                    {"time", format_time(snapshot.time)},
                    {"uptime_ms", snapshot.uptime.count()},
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
                    {"connections", traffic.connections()},
                    {"pool", snapshot.pool ? describe(*snapshot.pool) : Json()},
                    {"sequences", describe_each(snapshot.sequences)}});
}

std::string alarm_json(const Event& event, const Identity& identity, Timestamp time) {
  const std::string_view name = to_string(*event.alarm);
  const std::string_view state = event.raised ? "raised" : "cleared";
  return serialize(
      {{"alarm", name},
       {"state", state},
       {"message", event.message},
       {"host", identity.host},
       {"namespace", identity.namespace_name},
       {"time", format_time(time)},
       {"text", fmt::format("firn on {}: {} {}: {}", identity.host, name, state, event.message)}});
}

std::string string_array_json(std::span<const std::string> texts) {
  return serialize(Json::array_t(texts.begin(), texts.end()));
}

}  // namespace firn::server
