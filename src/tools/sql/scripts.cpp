#include "tools/sql/scripts.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "embedded/install_sql.hpp"
#include "embedded/uninstall_sql.hpp"
#include "lib/text/strings.hpp"

namespace firn::sql {
namespace {

/// The first key of firn's advisory locks: "firn" in ASCII.
constexpr std::uint64_t lock_class = 0x6669726e;

/// Every value is a number or has been checked as a name, so none needs quoting.
std::string fill_in(std::string_view script,
                    const std::map<std::string_view, std::string>& values) {
  std::string text;
  bool is_name = true;
  for (const std::string_view piece : split(trim(script), '@')) {
    is_name = !is_name;
    text += is_name ? std::string_view(values.at(piece)) : piece;
  }
  return text;
}

}  // namespace

std::string install_script(const Options& options, const DatabaseClaim& claim,
                           std::string_view replaced_token) {
  using std::to_string;
  const Layout& layout = options.layout;
  const Geometry geometry(layout);
  const std::uint64_t below_time = geometry.end_of_tick(0);
  const std::uint64_t lower_worker_mask = geometry.step() - 1;
  const auto ticks_in_a_second = std::chrono::seconds(1) / layout.tick();
  const std::uint64_t spread_mask = std::min<std::uint64_t>(geometry.max_sequence() / 4, 1023);
  return fill_in(
      embedded::install_sql,
      {{"version", to_string(script_version)},
       {"lock", to_string(lock_class)},
       {"namespace", options.namespace_name},
       {"layout", layout.to_string()},
       {"worker", to_string(claim.worker)},
       {"token", claim.token},
       {"replaced_token", std::string(replaced_token)},
       {"claim", std::string(sequence_suffix(claim.token))},
       {"first_tick", to_string(geometry.tick_at(claim.start + geometry.max_sequence()))},
       {"epoch_ms", "(" + to_string(layout.epoch().time_since_epoch().count()) + ")"},
       {"tick_ms", to_string(layout.tick().count())},
       {"tick_count", to_string(geometry.tick_count())},
       {"most_turns", to_string(std::min<std::int64_t>(layout.tick().count(), 100'000) * 20'000)},
       {"slack", to_string(std::max<std::int64_t>(ticks_in_a_second, 2))},
       {"time_shift", to_string(layout.fields().front().shift)},
       {"below_time", to_string(below_time)},
       {"worker_bits", to_string(geometry.compose(0, claim.worker, 0))},
       {"upper_worker_mask",
        to_string(below_time & ~geometry.sequence_mask() & ~lower_worker_mask)},
       {"lower_worker_mask", to_string(lower_worker_mask)},
       {"sequence_bits", to_string(geometry.sequence_bits())},
       {"sequence_shift", to_string(std::countr_zero(geometry.step()))},
       {"spread_mask", to_string(options.spread ? spread_mask : 0)}});
}

std::string uninstall_script() {
  return fill_in(embedded::uninstall_sql, {{"lock", std::to_string(lock_class)}});
}

std::string_view sequence_suffix(std::string_view token) { return token.substr(0, 12); }

}  // namespace firn::sql
