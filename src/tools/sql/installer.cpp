#include "tools/sql/installer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lib/platform/random.hpp"
#include "lib/platform/try.hpp"
#include "lib/registry/number_order.hpp"
#include "lib/registry/persistent_nodes.hpp"
#include "lib/registry/pool.hpp"
#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"

namespace firn::sql {
namespace {

/// Raises the ceiling of a free number to the maximum.
class DatabaseClaimer {
 public:
  DatabaseClaimer(const Registry& registry, std::string identity)
      : registry_(registry),
        geometry_(registry.options().layout),
        nodes_(registry),
        identity_(std::move(identity)) {}

  /// `former` is passed over: calls that still run as that worker would meet the new ones.
  Result<DatabaseClaim> claim(std::optional<std::uint64_t> former) {
    FIRN_TRY(registry_.expect());
    FIRN_TRY(registry_.check_clock());
    FIRN_TRY(registry_.register_layout());
    namespace_ = FIRN_TRY(registry_.expect());
    WorkerSet pool = FIRN_TRY(worker_pool(registry_.options()));
    if (!namespace_.assigned.empty()) pool = pool.intersection(namespace_.assigned);
    const WorkerTable workers = FIRN_TRY(registry_.workers());

    const auto pulse = FIRN_TRY(registry_.store().pulse());

    std::set<std::uint64_t> tried;
    const auto is_left = [&](std::uint64_t number) {
      const auto used = workers.find(number);
      return number != former && !tried.contains(number) &&
             (used == workers.end() || is_free(used->second.record));
    };
    while (const auto number = choose_lasting_number(pool, *pulse, is_left, system_random)) {
      auto taken = FIRN_TRY(take(*number));
      if (taken) return std::move(*taken);
      tried.insert(*number);
    }
    return Error(ErrorCode::no_free_worker,
                 fmt::format("no worker number is free for the database among {}: `firn workers "
                             "list` shows who holds them",
                             pool.empty() ? "none" : pool.to_string()));
  }

 private:
  bool is_free(const WorkerRecord& record) const {
    return record.ceiling != permanent_ceiling &&
           geometry_.time_of(geometry_.tick_at(record.ceiling)) <= wall_now();
  }

  Result<std::optional<DatabaseClaim>> take(std::uint64_t number) {
    const auto classic_holder = FIRN_TRY(nodes_.hold(number, identity_));
    if (classic_holder) return std::nullopt;

    WorkerRecord latest;
    const bool won = FIRN_TRY(registry_.edit_worker(number, [&](WorkerRecord& record) {
      // I4: after a swap with an unknown outcome, only a further swap grants anything.
      const bool own = record.token == token_ && record.ceiling == permanent_ceiling;
      if (own || is_free(record)) {
        record = {.ceiling = permanent_ceiling,
                  .start = std::max({own ? record.start : record.ceiling,
                                     geometry_.start_of(namespace_.fence_tick),
                                     geometry_.start_of(geometry_.tick_containing(wall_now()))}),
                  .token = token_,
                  .revision = record.revision,
                  .host = identity_,
                  .seen = to_timestamp(wall_now()),
                  .clock_era = namespace_.clock_era};
      }
      latest = record;
      return record.token == token_;
    }));
    if (won) return DatabaseClaim{number, token_, latest.start};
    if (latest.ceiling != permanent_ceiling && !namespace_.assigned.contains(number)) {
      FIRN_TRY(nodes_.let_go(number));
    }
    return std::nullopt;
  }

  const Registry& registry_;
  const Geometry geometry_;
  const PersistentNodes nodes_;
  const std::string identity_;
  const std::string token_ = make_token(system_random);
  NamespaceRecord namespace_;
};

Result<void> check_same_namespace(const Installation& installed, const Options& options,
                                  bool new_worker) {
  // I6. Indexes and partitions may rest on firn.id_time() and firn.lowest_id().
  if (!installed.layout.compatible_with(options.layout)) {
    return Error(ErrorCode::layout_mismatch,
                 fmt::format("the database issues ids in the layout {}, and the settings say {}",
                             installed.layout.to_string(), options.layout.to_string()));
  }
  if (new_worker || installed.namespace_name == options.namespace_name) return {};
  return invalid(
      fmt::format("the database is a worker of the namespace {}, and the settings say {}: change "
                  "them or, if it "
                  "is a copy that is to move there, give --new-worker",
                  quote(installed.namespace_name), quote(options.namespace_name)));
}

}  // namespace

Result<InstallPlan> plan_install(Database& database, const Options& options, bool new_worker) {
  FIRN_TRY(check_generator_options(options));
  const auto installed = FIRN_TRY(database.installation());
  if (installed) FIRN_TRY(check_same_namespace(*installed, options, new_worker));

  InstallPlan plan;
  if (installed && !new_worker) {
    const WorkerRecord record = FIRN_TRY(confirm_claim(database, *installed, options));
    plan.claim = {installed->worker, record.token, record.start};
    if (installed->version < script_version) plan.change = InstallPlan::Change::upgrade;
  } else {
    if (const auto lead = FIRN_TRY(database.clock_lead()); abs(lead) > options.max_skew) {
      return Error(ErrorCode::clock_skewed,
                   fmt::format("the database's clock is {} from this host's, which is more than "
                               "max_skew: put the wrong one right",
                               format_duration(abs(lead))));
    }
    const auto registry = FIRN_TRY(Registry::open(options));
    auto identity = FIRN_TRY(database.identity());
    DatabaseClaimer claimer(registry, std::move(identity));
    plan.claim =
        FIRN_TRY(claimer.claim(installed ? std::optional(installed->worker) : std::nullopt));
    plan.change = InstallPlan::Change::new_worker;
  }
  const auto identity = FIRN_TRY(database.identity());
  plan.script = install_script(options, plan.claim, installed ? installed->token : plan.claim.token,
                               identity);
  return plan;
}

Result<WorkerRecord> confirm_claim(Database& database, const Installation& installation,
                                   const Options& options) {
  Options installed = options;
  installed.namespace_name = installation.namespace_name;
  installed.layout = installation.layout;
  const auto registry = FIRN_TRY(Registry::open(installed));
  const auto stored = FIRN_TRY(registry.worker(installation.worker));
  if (stored.record.ceiling != permanent_ceiling || stored.record.token != installation.token) {
    return Error(
        ErrorCode::store_regressed,
        fmt::format("the database issues ids as worker {}, and {} does not know that claim: "
                    "give the store that it was installed with or, if that was restored or "
                    "the number retired, run `firn sql install --new-worker`",
                    installation.worker, printable(redact_url(options.store))));
  }
  // From version 2 on, a database knows by itself whether it is a copy.
  if (installation.version >= 2) {
    FIRN_TRY(database.check_is_original());
  } else if (const auto identity = FIRN_TRY(database.identity()); identity != stored.record.host) {
    return Error(
        ErrorCode::worker_taken,
        fmt::format("worker {} was claimed for another database, so this one is a copy, or "
                    "has been through pg_upgrade, and the two can issue the same ids: run "
                    "`firn sql install --new-worker` on it",
                    installation.worker));
  }
  return stored.record;
}

}  // namespace firn::sql
