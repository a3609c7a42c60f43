#include "server/node/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>

#include <firn/version.hpp>

#include "lib/text/strings.hpp"

namespace firn::server {
namespace {

class Exposition {
 public:
  /// Starts a metric. It is a counter if its name ends in "_total", else a gauge.
  Exposition& family(std::string_view name, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(text_), "# HELP firn_{0} {1}\n# TYPE firn_{0} {2}\n", name,
                   help, name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  template <typename Number>
  void sample(Number value, std::string_view labels = {}) {
    if (labels.empty()) {
      fmt::format_to(std::back_inserter(text_), "firn_{} {}\n", name_, value);
    } else {
      fmt::format_to(std::back_inserter(text_), "firn_{}{{{}}} {}\n", name_, labels, value);
    }
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
  std::string name_;
};

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : printable(value)) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

double in_seconds(std::chrono::duration<double> duration) { return duration.count(); }

void expose_node(Exposition& out, const Snapshot& snapshot) {
  const Identity& identity = snapshot.identity;
  out.family("info", "Always 1; its labels describe the node.")
      .sample(1,
              fmt::format("{},{},{},{}", label("version", version()), label("host", identity.host),
                          label("id_namespace", identity.namespace_name),
                          label("layout", identity.layout.to_string())));
  out.family("uptime_seconds", "Time since the server started.")
      .sample(in_seconds(snapshot.uptime));
  out.family("ready", "1 if /readyz answers 200, else 0.").sample(snapshot.status.ready ? 1 : 0);

  const std::vector<ActiveAlarm>& active = snapshot.status.alarms;
  out.family("alarm", "1 while the alarm is raised, else 0.");
  for (const Alarm alarm : all_alarms) {
    const bool raised = std::any_of(active.begin(), active.end(),
                                    [alarm](const ActiveAlarm& one) { return one.alarm == alarm; });
    out.sample(raised ? 1 : 0, label("alarm", to_string(alarm)));
  }
  out.family("alarms_raised_total", "Times the alarm has been raised.");
  for (std::size_t index = 0; index < all_alarms.size(); ++index) {
    out.sample(snapshot.alarms_raised[index], label("alarm", to_string(all_alarms[index])));
  }
  out.family("webhook_failures_total", "Alarms that did not reach the webhook.")
      .sample(snapshot.webhook_failures);
}

void expose_generator(Exposition& out, const Snapshot& snapshot) {
  const Status& status = snapshot.status;
  out.family("worker", "1 for each worker number in use.");
  for (const std::uint64_t worker : status.workers) {
    out.sample(1, label("number", std::to_string(worker)));
  }
  out.family("window_left_seconds", "How long ids would go on if the store failed now.")
      .sample(in_seconds(status.window_left));
  out.family("reserve_seconds", "What renewals top the window up to.")
      .sample(in_seconds(status.reserve));
  out.family("layout_time_left_seconds", "Time until the layout's time field is full.")
      .sample(in_seconds(status.time_left));
  out.family("clock_skew_seconds", "This host's clock less the store's, if the store has one.");
  if (status.clock_skew) out.sample(in_seconds(*status.clock_skew));
  for (const NamedCounter& counter : generator_counters) {
    out.family(fmt::format("{}_total", counter.name), counter.help)
        .sample(status.counters.*counter.value);
  }
  if (!snapshot.pool) return;
  out.family("pool_workers", "Worker numbers in the pool.").sample(snapshot.pool->info.pool.size());
  out.family("pool_free_workers", "Worker numbers that can be claimed.")
      .sample(snapshot.pool->info.free);
}

void expose_traffic(Exposition& out, const Snapshot& snapshot) {
  const Traffic& traffic = snapshot.traffic;
  out.family("ids_total", "Ids served.").sample(traffic.ids.get());
  out.family("uuids_total", "UUIDs served.").sample(traffic.uuids.get());

  out.family("http_requests_total", "Requests answered.");
  for (std::size_t route = 0; route < route_names.size(); ++route) {
    for (std::size_t status = 0; status < status_texts.size(); ++status) {
      const std::uint64_t count = traffic.replies[route][status].get();
      const int code = status_texts[status].number;
      // A rate misses the first event of a series that did not start at zero.
      if (count == 0 && code != 200 && code != 503) continue;
      out.sample(count, fmt::format(R"(route="{}",code="{}")", route_names[route], code));
    }
  }
  out.family("http_waits_total", "Requests for ids that waited for a tick or the store.")
      .sample(traffic.waits.get());
  out.family("http_blocking_calls", "Sequence requests that are waiting for the store.")
      .sample(snapshot.blocking_calls);
  out.family("http_connections", "Open connections.").sample(traffic.connections());
  out.family("http_connections_opened_total", "Connections accepted.")
      .sample(traffic.connections_opened.get());
  out.family("http_connections_refused_total", "Connections refused for being over the limit.")
      .sample(traffic.connections_refused.get());
  out.family("http_connections_stalled_total",
             "Connections closed for sending or reading too slowly.")
      .sample(traffic.connections_stalled.get());
}

void expose_sequences(Exposition& out, const std::vector<SequenceStatus>& sequences) {
  if (sequences.empty()) return;
  const auto each = [&](std::string_view name, std::string_view help, const auto& value_of) {
    out.family(name, help);
    for (const SequenceStatus& sequence : sequences) {
      out.sample(std::invoke(value_of, sequence), label("sequence", sequence.info.name));
    }
  };
  each("sequence_ready", "0 if nothing is in hand and the latest refill failed, else 1.",
       [](const SequenceStatus& sequence) { return sequence.ready ? 1 : 0; });
  each("sequence_in_hand", "Numbers reserved and not yet served.", &SequenceStatus::in_hand);
  each("sequence_left", "Numbers up to the maximum.",
       [](const SequenceStatus& sequence) { return sequence.info.remaining; });
  each("sequence_numbers_total", "Numbers served.", &SequenceStatus::issued);
  each("sequence_refills_total", "Blocks reserved.", &SequenceStatus::refills);
  each("sequence_waits_total", "Calls that waited for a refill.", &SequenceStatus::waits);
  each("sequence_store_errors_total", "Calls to the store that failed.",
       &SequenceStatus::store_errors);

  out.family("sequence_time_left_seconds", "Time until the maximum, at the recent rate.");
  for (const SequenceStatus& sequence : sequences) {
    if (!sequence.info.time_left) continue;
    out.sample(sequence.info.time_left->count(), label("sequence", sequence.info.name));
  }
}

}  // namespace

std::string metrics_text(const Snapshot& snapshot) {
  Exposition out;
  expose_node(out, snapshot);
  expose_generator(out, snapshot);
  expose_traffic(out, snapshot);
  expose_sequences(out, snapshot.sequences);
  return out.take();
}

}  // namespace firn::server
