#include "tools/sim/page.hpp"

#include "embedded/simulation_page.hpp"
#include "lib/id/geometry.hpp"
#include "lib/text/strings.hpp"
#include "tools/sim/json.hpp"
#include "tools/sim/plan.hpp"

namespace firn::sim {
namespace {

using Kind = TraceLine::Kind;

Json line_json(const TraceLine& line) {
  return {{"time", in_milliseconds(line.time)},
          {"node", line.node ? Json(*line.node) : Json()},
          {"kind", TraceLine::kind_names.at(std::size_t(line.kind))},
          {"text", line.text},
          {"payload", line.payload}};
}

// Nodes are arrays, since there are tens of thousands of them.
Json frame_json(const Frame& frame) {
  Json nodes = Json::array();
  for (const Frame::Node& node : frame.nodes) {
    nodes.push_back({node.state, node.worker ? Json(*node.worker) : Json(),
                     to_millis(node.clock_error).count(), node.requests, node.served,
                     node.duplicates, node.store_calls});
  }
  return {{"requests", frame.requests}, {"up", frame.store_up}, {"nodes", nodes}};
}

Json run_json(const Run& run) {
  Json json = to_json(run.tally);
  json["settings"] = run.settings;
  json["frames"] = Json::array();
  for (const Frame& frame : run.frames) json["frames"].push_back(frame_json(frame));
  json["events"] = Json::array();
  for (const TraceLine& line : run.trace) {
    const bool notable = line.kind == Kind::fault || line.kind == Kind::duplicate;
    if (notable && !line.text.starts_with("a thread")) json["events"].push_back(line_json(line));
  }
  return json;
}

// A walkthrough's step, with its first id taken apart.
Json step_json(const TraceLine& line) {
  Json json = line_json(line);
  if (line.kind != Kind::ids) return json;
  const Geometry geometry{Layout()};
  const std::uint64_t id = parse_unsigned(split(line.payload, ' ').front()).value();
  json["id"] = {{"value", std::to_string(id)},
                {"time", format_time(geometry.timestamp_of(geometry.tick_of(id)))},
                {"worker", geometry.worker_of(id)},
                {"sequence", geometry.sequence_of(id)}};
  return json;
}

// Node 0's lines in the rollback scenario, cut into three stories.
Json walkthroughs(std::uint64_t seed) {
  std::vector<TraceLine> lines =
      simulate({.scenario = Scenario::rollback, .seed = seed, .record = true}).trace;
  std::erase_if(lines, [](const TraceLine& line) { return line.node != 0U; });
  auto at = lines.begin();
  const auto next = [&](Kind kind) {
    at = std::find_if(at, lines.end(), [&](const TraceLine& line) { return line.kind == kind; });
    return step_json(lines.at(at++ - lines.begin()));
  };

  Json start = Json::array();
  for (; at != lines.end() && at->kind != Kind::ids; ++at) start.push_back(step_json(*at));
  Json one_id = Json::array();
  for (const Kind kind : {Kind::ids, Kind::ids, Kind::request, Kind::reply, Kind::ids}) {
    one_id.push_back(next(kind));
  }

  const auto step_back =
      std::find_if(at, lines.end(), [](const TraceLine& line) { return line.kind == Kind::fault; });
  for (at = step_back; at->kind != Kind::ids;) --at;
  Json rollback = Json::array();
  for (const Kind kind :
       {Kind::ids, Kind::fault, Kind::ids, Kind::fault, Kind::refusal, Kind::ids}) {
    rollback.push_back(next(kind));
  }
  return {{"start", start}, {"id", one_id}, {"rollback", rollback}};
}

}  // namespace

std::string make_page(const Setup& setup) {
  Json data{{"seed", std::to_string(setup.seed)}, {"nodes", setup.nodes},
            {"scheme", name_of(setup.scheme)},    {"scenario", name_of(setup.scenario)},
            {"beat", to_millis(beat).count()},    {"walkthroughs", walkthroughs(setup.seed)}};
  for (std::size_t i = 0; i < scenario_names.size(); ++i) {
    Setup one{.scenario = Scenario(i), .seed = setup.seed, .nodes = setup.nodes, .record = true};
    Json scenario{{"name", name_of(one.scenario)}, {"summary", summary_of(one.scenario)}};
    for (const Scheme scheme : schemes_on_page) {
      one.scheme = scheme;
      scenario["runs"][std::string(name_of(one.scheme))] = run_json(simulate(one));
    }
    data["scenarios"].push_back(std::move(scenario));
  }

  // No text in the data may end the script element that holds it.
  std::string json;
  for (const char c : data.dump()) json += c == '<' ? std::string("\\u003c") : std::string(1, c);
  constexpr std::string_view slot = "\"RUNS\"";
  std::string page(embedded::simulation_page);
  return page.replace(page.find(slot), slot.size(), json);
}

}  // namespace firn::sim
