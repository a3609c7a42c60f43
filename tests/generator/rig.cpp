#include "generator/rig.hpp"

#include "lib/registry/pool.hpp"

namespace firn::test {

WallTime HandClock::wall() const {
  reach_access();
  ++wall_reads;
  return rig.true_time() + error;
}

BootTime HandClock::boot() const { return reach_access(), BootTime(rig.elapsed); }

Node::Node(Rig& rig, KeeperSettings settings, Duration clock_error)
    : clock{rig, clock_error},
      issuer(settings.options, clock),
      keeper(std::move(settings), issuer),
      watch(HandStore::make_watch(
          [this, &rig] { return Now{rig.true_time() + clock.error, BootTime(rig.elapsed)}; })),
      rig_(rig) {}

void Node::advance() {
  std::optional<Reply> reply;
  if (outstanding) reply = rig_.answer(*outstanding, watch);
  outstanding = keeper.step({rig_.true_time(), BootTime(rig_.elapsed)}, std::move(reply)).request;
}

void Node::settle() {
  for (bool first = true; !paused; first = false) {
    std::optional<Reply> reply;
    if (outstanding && link != Link::hung) {
      const Request request = *std::exchange(outstanding, std::nullopt);
      reply = link == Link::down ? Reply{} : rig_.answer(request, watch);
      if (link == Link::down ||
          (link == Link::drop_replies && request.kind == Request::Kind::swap)) {
        reply = Reply{Error(ErrorCode::store_unavailable, "no answer", std::chrono::seconds(1))};
      }
    } else if (!first && wake > BootTime(rig_.elapsed)) {
      return;
    }
    Step step =
        keeper.step({rig_.true_time() + clock.error, BootTime(rig_.elapsed)}, std::move(reply));
    if (step.request) outstanding = std::move(step.request);
    wake = step.wake;
    events.insert(events.end(), step.events.begin(), step.events.end());
  }
}

std::vector<std::uint64_t> Node::drain() {
  std::vector<std::uint64_t> ids;
  for (Issued run; (run = issue(UINT32_MAX)).count > 0;) {
    for (std::uint64_t i = 0; i < run.count; ++i)
      ids.push_back(run.first + i * issuer.geometry().step());
  }
  return ids;
}

void Node::close() {
  keeper.close();
  settle();
}

Result<void> Node::opened() const {
  if (keeper.issuing()) return {};
  return keeper.open_failure().value_or(Error(ErrorCode::internal, "still opening"));
}

std::vector<std::string> Node::alarms() const {
  std::vector<std::string> changes;
  for (const Event& event : events) {
    if (event.alarm)
      changes.push_back((event.raised ? "+" : "-") + std::string(to_string(*event.alarm)));
  }
  return changes;
}

Node& Rig::start(const SettingValues& settings, Duration clock_error, Node::Link link) {
  Options options;
  options.host_name = "host-" + std::to_string(nodes_.size());
  for (const auto& [name, value] : settings) options.set(name, value).value();
  check_generator_options(options).value();
  Node& node = nodes_.emplace_back(
      *this,
      KeeperSettings{.options = options,
                     .host = options.host_name,
                     .embedded = embedded,
                     .classic_nodes = classic_nodes,
                     .last_seen = last_seen,
                     .random = [this] { return random_() >> (chooses_at_random ? 0 : 16); },
                     .hardware_clock =
                         [this] {
                           return hardware_clock_error
                                      ? std::optional(true_time() + *hardware_clock_error)
                                      : std::nullopt;
                         }},
      clock_error);
  node.link = link;
  node.settle();
  return node;
}

void Rig::pass(Duration span) {
  for (const Duration end = elapsed + span; elapsed < end;) {
    Duration next = end;
    for (const Node& node : nodes_) {
      if (!node.paused) next = std::min(next, node.wake.time_since_epoch());
    }
    elapsed = std::max(elapsed, next);
    for (Node& node : nodes_) {
      if (node.wake <= BootTime(elapsed)) node.settle();
    }
  }
}

WorkerRecord Rig::worker(std::uint64_t number) const {
  return WorkerRecord::decode("", records.at(worker_key("default", number))).value();
}

}  // namespace firn::test
