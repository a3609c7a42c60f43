#include "server/node/sequence_shares.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "lib/text/strings.hpp"
#include "server/limits.hpp"

namespace firn::server {
namespace {

constexpr Duration share_period = std::chrono::hours(1);

/// Empty for a sequence that nobody could use up, or whose numbers come back within weeks.
std::optional<std::uint64_t> share_of(const SequenceDefinition& definition) {
  if (definition.max == max_sequence_number || definition.restart == Restart::day ||
      definition.restart == Restart::month) {
    return std::nullopt;
  }
  const std::uint64_t size = definition.max - definition.start + 1;
  return std::max(size / 100, std::clamp(size / 2, limits::least_sequence_share, limits::count));
}

Duration time_to_regain(std::uint64_t count, std::uint64_t share) {
  return std::chrono::duration_cast<Duration>(
      share_period * (static_cast<double>(count) / static_cast<double>(share)));
}

}  // namespace

Result<void> SequenceShares::take(const std::string& name, const SequenceDefinition& definition,
                                  std::uint64_t caller, std::uint64_t count, BootTime now) {
  const auto share = share_of(definition);
  if (!share) return {};
  const auto refusal = [&] {
    return invalid(fmt::format(
        "one caller may take {} numbers of the sequence {} in an hour, so that a mistake cannot "
        "use it up; if more are needed, raise its max, or set caller_limits = false on the servers",
        with_commas(*share), quote(name)));
  };
  if (count > *share) return refusal();

  const std::lock_guard lock(mutex_);
  if (whole_at_.size() > 2 * kept_by_last_sweep_ + 64) {
    std::erase_if(whole_at_, [now](const auto& each) { return each.second <= now; });
    kept_by_last_sweep_ = whole_at_.size();
  }
  BootTime& whole_at = whole_at_[{caller, name}];
  const BootTime then = std::max(whole_at, now) + time_to_regain(count, *share);
  if (then > now + share_period) return refusal().with_retry_after(then - now - share_period);
  whole_at = then;
  return {};
}

void SequenceShares::give_back(const std::string& name, const SequenceDefinition& definition,
                               std::uint64_t caller, std::uint64_t count) {
  const auto share = share_of(definition);
  if (!share) return;
  const std::lock_guard lock(mutex_);
  const auto found = whole_at_.find({caller, name});
  if (found != whole_at_.end()) found->second -= time_to_regain(count, *share);
}

}  // namespace firn::server
