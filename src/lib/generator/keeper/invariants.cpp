#include "lib/generator/keeper/invariants.hpp"

#include <algorithm>

namespace firn {

void Invariants::check_growth(const std::optional<Window>& before, Window after,
                              Position acknowledged) {
  require(after.end <= acknowledged, "a window ends at a ceiling that the store acknowledged (I1)");
  require(!before || (after.start >= before->start && after.end >= before->end),
          "a claim's window only rises (I2)");
}

void Invariants::check_write(Position ceiling, Position issued_end) {
  require(ceiling >= issued_end, "no write lowers a ceiling below an id that may be in use (I3)");
}

void Invariants::check_publication(std::span<const Window> windows) {
  for (std::size_t lane = 0; lane < windows.size(); ++lane) {
    const Window& window = windows[lane];
    require(lane == 0 || windows[lane - 1].worker < window.worker, "windows never overlap (I1)");
    require((window.end & context_.geometry.max_sequence()) == 0,
            "a window ends where a tick does (I1)");
    Window& span = published_.try_emplace(window.worker, window).first->second;
    span.start = std::min(span.start, window.start);
    span.end = std::max(span.end, window.end);
  }
}

void Invariants::check_last_id(std::uint64_t id, bool running) {
  require(running || id == 0, "no thread issues after a stop (I3)");
  if (!running) return;
  require(id >= last_id_, "a generator's ids only rise (I5)");
  last_id_ = id;
  if (id == seed_) return;

  const Geometry& geometry = context_.geometry;
  const Position position = geometry.start_of(geometry.tick_of(id)) + geometry.sequence_of(id);
  const auto span = published_.find(geometry.worker_of(id));
  require(span != published_.end() && span->second.start <= position && position < span->second.end,
          "the last id lies inside an acknowledged window (I1)");
}

void Invariants::require(bool holds, const char* invariant) {
  context_.reporter.require(holds, context_.now.wall, invariant);
}

}  // namespace firn
