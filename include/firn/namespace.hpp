#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <firn/options.hpp>
#include <firn/result.hpp>

namespace firn {

/// A worker number that has been used at some time.
struct WorkerInfo {
  enum class State {
    free,
    held,       ///< Its ceiling is in the future: the holder runs, or died less than a reserve ago.
    permanent,  ///< Claimed for good by a `host` worker.
  };

  std::uint64_t number = 0;  ///< Datacenter bits included.
  State state = State::free;
  std::string host;  ///< The holder, or the last one.
  std::uint64_t pid = 0;
  std::optional<Timestamp> ceiling;  ///< Empty when permanent.
  Timestamp last_write;              ///< By the writer's clock.
  bool remote = false;               ///< The holder is a client, which claims through a server.
};

FIRN_API std::string_view to_string(WorkerInfo::State state) noexcept;

struct PoolInfo {
  Layout layout;                    ///< As registered in the store.
  WorkerSet pool;                   ///< The numbers that the options and the namespace allow.
  WorkerSet assigned;               ///< Empty unless the namespace is confined to some numbers.
  std::optional<Timestamp> fence;   ///< No claim starts before this.
  std::vector<WorkerInfo> workers;  ///< Every number with a record, rising.
  std::uint64_t free = 0;           ///< How many of `pool` can be claimed now.
};

/// An operator's view of a namespace. Every method blocks on the store, to a deadline. Thread-safe.
class FIRN_API Namespace {
 public:
  /// Checks the options; does not contact the store.
  static Result<Namespace> open(const Options& options) noexcept;

  Namespace(Namespace&& other) noexcept;
  Namespace& operator=(Namespace&& other) noexcept;
  ~Namespace();

  /// Registers the layout, whatever `create` says. False if the namespace was there already.
  Result<bool> init() noexcept;

  /// Writes nothing. A namespace that does not exist yet has no workers.
  Result<PoolInfo> workers() noexcept;

  /// The operator's word that a `host` worker's state directory is gone. Gives the time at which
  /// the number comes free. `number` counts within `datacenter`, if that is set.
  Result<Timestamp> retire(std::uint64_t number) noexcept;

  /// Confines new claims to `numbers`; an empty set lifts the limit.
  Result<void> assign(const WorkerSet& numbers) noexcept;

  /// Raises the floor below which no claim starts over that id, and gives it. No time below it can
  /// be backfilled afterwards.
  Result<Timestamp> fence(Id above) noexcept;

 private:
  class Impl;
  explicit Namespace(std::unique_ptr<Impl> impl) noexcept;

  std::unique_ptr<Impl> impl_;
};

struct NamespaceInfo {
  std::string name;
  std::optional<Layout> layout;  ///< Empty if it has only sequences.
  std::optional<Timestamp> fence;
  std::uint64_t workers_held = 0;
  std::vector<std::string> sequences;  ///< Their names, sorted.
};

/// Every namespace in the options' store, sorted by name. Blocks on the store, and writes nothing.
FIRN_API Result<std::vector<NamespaceInfo>> list_namespaces(const Options& options) noexcept;

/// Says that the store has been restored, for when firn cannot see that by itself. Ids go on. Each
/// sequence refuses until it has been advanced, or until confirm_sequences().
FIRN_API Result<void> recover(const Options& options) noexcept;

/// The operator's word that no sequence has a number in use above those that the store and the
/// running processes know of.
FIRN_API Result<void> confirm_sequences(const Options& options) noexcept;

}  // namespace firn
