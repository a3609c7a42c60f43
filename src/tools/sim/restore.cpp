#include "tools/sim/restore.hpp"

#include "lib/admin/operations.hpp"
#include "lib/registry/recovery_record.hpp"
#include "lib/sequence/record/hold_off.hpp"
#include "tools/sim/schemes/schemes.hpp"

namespace firn::sim {
namespace {

WallTime operators_time(const World& world) { return world.store.clock.at(world.now()).wall; }

void fence_namespace(World& world, Timestamp until) {
  const std::string key = namespace_key(world.plan.options.namespace_name);
  const std::string* value = world.store.find(key);
  if (value == nullptr) return;
  NamespaceRecord record = NamespaceRecord::decode(key, *value).value();
  record.fence_tick = Geometry(record.layout).tick_containing(until) + 1;
  ++record.revision;
  world.store.put(key, record.encode());
}

template <typename Edit>
void edit_sequence(World& world, Edit edit) {
  const std::string key = key_of_sequence(world);
  SequenceRecord record = SequenceRecord::decode(key, *world.store.find(key)).value();
  edit(record);
  const std::string value =
      record.revise(operators_time(world), [&] { return world.random.next(); });
  world.witness.found(key, value);
  world.store.put(key, value);
}

void advance_sequence(World& world) {
  const std::uint64_t next = world.witness.highest_issued() + 1;
  world.trace(nullptr, TraceLine::Kind::fault,
              [&] { return Words{"the operator advances the sequence", std::to_string(next)}; });
  edit_sequence(world, [&](auto& record) { record.advance_to(next, operators_time(world)); });
}

}  // namespace

void back_up(World& world) {
  world.trace(nullptr, TraceLine::Kind::fault, [] { return Words{"a backup is taken"}; });
  world.store.back_up();
  world.witness.backed_up();
}

void restore_and_recover(World& world) {
  world.store.restore();
  world.witness.restored();

  const Options& options = world.plan.options;
  const WallTime now = operators_time(world);
  const RecoveryRecord recovery{to_timestamp(now) + admin::window_margin(options, {}),
                                to_timestamp(now + recovery_hold(options))};
  world.store.put(recovery_key, recovery.encode([&] { return world.random.next(); }));
  fence_namespace(world, recovery.fence);
  if (world.setup.scheme != Scheme::sequence) return;
  edit_sequence(world, [](SequenceRecord& record) { record.begin_recovery(); });
  world.scheduler.after(recovery_hold(options) - options.max_skew,
                        [&world] { advance_sequence(world); });
}

}  // namespace firn::sim
