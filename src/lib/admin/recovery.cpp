// The operations that span a whole store: listing its namespaces, and recovering from a restore.
#include <algorithm>
#include <functional>
#include <utility>

#include "lib/admin/operations.hpp"
#include "lib/options/settings.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "lib/registry/pool.hpp"
#include "lib/registry/recovery_record.hpp"
#include "lib/sequence/definition.hpp"
#include "lib/sequence/record/hold_off.hpp"
#include "lib/store/deletion_guard.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

using StoredValue = std::optional<std::string>;

// The operator's settings are for one namespace, and the others may have any layout.
Result<Registry> registry_of(Options options, const std::string& name) {
  options.namespace_name = name;
  options.create = true;
  options.datacenter.reset();
  options.workers = {};
  const auto any_layout = FIRN_TRY(Registry::open(options));
  const auto record = FIRN_TRY(any_layout.find());
  if (record) options.layout = record->layout;
  return Registry::open(options);
}

Result<std::vector<Record>> sequence_records(const Registry& registry) {
  return registry.store().list(sequences_directory(registry.options().namespace_name));
}

Result<NamespaceInfo> describe_namespace(const Registry& registry) {
  NamespaceInfo info{registry.options().namespace_name};
  const auto record = FIRN_TRY(registry.find());
  if (record) {
    const auto pool = FIRN_TRY(admin::describe_pool(registry));
    info.layout = pool.layout;
    info.fence = pool.fence;
    for (const WorkerInfo& worker : pool.workers) {
      if (worker.state != WorkerInfo::State::free) ++info.workers_held;
    }
  }
  const auto sequences = FIRN_TRY(sequence_records(registry));
  for (const Record& stored : sequences) {
    const auto sequence = SequenceRecord::decode(stored.key, stored.value);
    if (!sequence || !sequence->dropped) {
      info.sequences.push_back(stored.key.substr(stored.key.rfind('/') + 1));
    }
  }
  std::sort(info.sequences.begin(), info.sequences.end());
  return info;
}

Result<void> hold_sequence(const Registry& registry, const std::string& key) {
  const auto marked = [&](const StoredValue& value) -> Result<StoredValue> {
    if (!value) return std::nullopt;
    auto record = FIRN_TRY(SequenceRecord::decode(key, *value));
    record.begin_recovery();
    return record.revise(wall_now(), system_random);
  };
  FIRN_TRY(registry.rewrite(key, marked));
  return {};
}

// A record that cannot be written must not leave the others open, so its error is only noted.
// Trouble that may pass ends the whole recovery, which can be run again.
Result<void> note_failure(const Result<void>& outcome, const std::string& name,
                          Recovery& recovery) {
  if (outcome) return {};
  if (outcome.error().retry_after()) return outcome;
  recovery.failures.push_back(outcome.error().with_context("namespace " + name));
  return {};
}

Result<void> fence_namespace(const Options& options, const std::string& name) {
  const auto registry = FIRN_TRY(registry_of(options, name));
  const auto record = FIRN_TRY(registry.find());
  if (record) FIRN_TRY(admin::fence(registry, std::nullopt));
  return {};
}

Result<void> hold_sequences(const Registry& registry, const std::string& name, Recovery& recovery) {
  const auto records = FIRN_TRY(registry.store().list(sequences_directory(name)));
  for (const Record& stored : records) {
    FIRN_TRY(note_failure(hold_sequence(registry, stored.key), name, recovery));
  }
  return {};
}

Result<Recovery> fence_and_hold(const Registry& registry, const std::vector<std::string>& names) {
  const Options& options = registry.options();
  FIRN_TRY(check_sequence_timing(options.sequences));
  // Times from a wrong clock would be too early to be safe, or too late ever to take back.
  FIRN_TRY(registry.check_clock());
  const WallTime now = wall_now();
  Recovery recovery;
  recovery.sequences_resume = to_timestamp(now + recovery_hold(options));
  recovery.holders_stop = recovery.sequences_resume - options.max_skew;

  // First, since each sequence that is marked below takes the end of its hold from here.
  const RecoveryRecord record{to_timestamp(now) + admin::window_margin(options, {}),
                              recovery.sequences_resume};
  FIRN_TRY(registry.rewrite(recovery_key, [&](const StoredValue&) -> Result<StoredValue> {
    return record.encode(system_random);
  }));
  for (const std::string& name : names) {
    FIRN_TRY(note_failure(fence_namespace(options, name), name, recovery));
    FIRN_TRY(note_failure(hold_sequences(registry, name, recovery), name, recovery));
  }
  return recovery;
}

}  // namespace

Result<std::vector<std::string>> admin::namespace_names(const Registry& registry) {
  auto names = FIRN_TRY(registry.store().directories());
  std::erase_if(names, [](const std::string& name) { return !check_namespace_name(name); });
  std::sort(names.begin(), names.end());
  return names;
}

Result<Recovery> admin::recover_namespaces(const Registry& registry,
                                           const std::vector<std::string>& names) {
  const auto tell_guard = [&](const std::function<void(DeletionGuard&)>& order) {
    registry.store().connection().with_store([&](Store& store) {
      if (auto* const guard = dynamic_cast<DeletionGuard*>(&store)) order(*guard);
    });
  };
  tell_guard([](DeletionGuard& guard) { guard.set_recovering(true); });
  auto recovery = no_throw([&] { return fence_and_hold(registry, names); });
  tell_guard([&](DeletionGuard& guard) {
    guard.set_recovering(false);
    if (!recovery || !recovery->failures.empty()) return;
    // Last, so that no deleted record looks free before the fences stand.
    const Deadline deadline = Deadline::clock::now() + registry.options().store_timeout;
    if (auto accepted = guard.accept_deletions(deadline); !accepted) recovery = accepted.error();
  });
  return recovery;
}

Result<std::vector<NamespaceInfo>> list_namespaces(const Options& options) noexcept {
  return no_throw([&]() -> Result<std::vector<NamespaceInfo>> {
    const auto own = FIRN_TRY(Registry::open(options));
    const auto names = FIRN_TRY(admin::namespace_names(own));
    std::vector<NamespaceInfo> infos;
    for (const std::string& name : names) {
      const auto registry = FIRN_TRY(registry_of(options, name));
      auto info = FIRN_TRY(describe_namespace(registry));
      infos.push_back(std::move(info));
    }
    return infos;
  });
}

Result<Recovery> recover(const Options& options) noexcept {
  return no_throw([&]() -> Result<Recovery> {
    FIRN_TRY(check_generator_options(options));
    const auto registry = FIRN_TRY(Registry::open(options));
    const auto names = FIRN_TRY(admin::namespace_names(registry));
    return admin::recover_namespaces(registry, names);
  });
}

}  // namespace firn
