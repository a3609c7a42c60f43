// What keeps the chooser from a number, in words.
#include <fmt/core.h>

#include "lib/generator/keeper/chooser.hpp"
#include "lib/store/foreign_workers.hpp"
#include "lib/text/strings.hpp"

namespace firn {

using namespace std::chrono_literals;

std::optional<Error> Chooser::closed_to_clients() const {
  if (!holder_.remote) return std::nullopt;
  const auto refusal = [](std::string why) {
    return Error(ErrorCode::no_free_worker, std::move(why), 5s);
  };
  if (needs_nodes()) {
    return refusal(
        "a client cannot keep classic generators off its number with an ephemeral node: set "
        "numbers aside for firn with `firn workers assign`, or use another namespace");
  }
  if (!pool().empty()) return std::nullopt;
  return refusal(fmt::format("the worker numbers {} leave none for clients beside spare_workers",
                             whole_pool().to_string()));
}

std::optional<Error> Chooser::fenced() const {
  const WallTime fence = context_.geometry.time_of(survey_.registered().fence_tick);
  if (fence <= context_.time) return std::nullopt;
  return Error(ErrorCode::no_free_worker,
               fmt::format("the namespace is fenced: no worker number can be claimed before {}",
                           format_time(to_timestamp(fence))),
               fence - context_.time);
}

std::string Chooser::describe(std::uint64_t number) const {
  const WorkerRecord& record = record_of(number);
  if (record.ceiling == permanent_ceiling) {
    return fmt::format("{} belongs for good to the host {}", number, printable(record.host));
  }
  if (until_free(number) <= Duration::zero() && node_holders_.contains(number)) {
    return fmt::format("{} is held by {}, through the node {}", number, node_holders_.at(number),
                       classic_node_path(number));
  }
  const Geometry& geometry = context_.geometry;
  if (waits_for_doubt(number)) {
    return fmt::format("{} may be held until {}, if the store has forgotten a claim", number,
                       format_time(geometry.timestamp_of(first_safe_tick(number))));
  }
  return fmt::format("{} is held by {} until {}", number, describe_holder(record),
                     format_time(geometry.timestamp_of(geometry.tick_at(record.ceiling))));
}

}  // namespace firn
