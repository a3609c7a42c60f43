// The shipped keeper and hot path under a clock and a store that a test moves by hand.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <random>

#include "lib/generator/issue/issuer.hpp"
#include "lib/generator/keeper/keeper.hpp"
#include "support/hand_store.hpp"

namespace firn::test {

/// Runs before every atomic access and clock read of a Node's hot path.
inline std::function<void()> at_each_access;

inline void reach_access() {
  if (at_each_access) at_each_access();
}

template <typename T>
class PausableAtomic {
 public:
  PausableAtomic(T value) : value_(value) {}

  T load(std::memory_order) const { return reach_access(), value_; }
  void store(T value, std::memory_order) { reach_access(), value_ = value; }
  T exchange(T value, std::memory_order) { return reach_access(), std::exchange(value_, value); }
  bool compare_exchange_strong(T& expected, T desired, std::memory_order) {
    reach_access();
    const bool same = value_ == expected;
    expected = std::exchange(value_, same ? desired : value_);
    return same;
  }

 private:
  T value_;
};

class Rig;

struct HandClock {
  const Rig& rig;
  /// How far this host's wall clock is from the true time, and its counter from the boot clock.
  Duration error{};
  std::uint64_t counter_offset = 0;
  /// The time between the counter's steps.
  Duration step{1};
  mutable int wall_reads = 0;

  std::uint64_t counter() const { return boot().time_since_epoch() / step + counter_offset; }
  std::uint64_t counts_in(Duration span) const { return span / step; }
  Duration resolution() const { return step; }
  WallTime wall() const;
  BootTime boot() const;
};

class Node {
 public:
  enum class Link {
    up,
    down,          ///< Requests fail, and do nothing.
    hung,          ///< Requests wait.
    drop_replies,  ///< Swaps are applied, and their outcome is unknown.
  };

  Node(Rig& rig, KeeperSettings settings, Duration clock_error);

  /// Steps the keeper, and answers it, until it has nothing to ask.
  void settle();
  /// Has the store answer the outstanding request, and takes one step.
  void advance();
  /// One id, or 0.
  std::uint64_t next() { return issuer.next(stash); }
  Issued issue(std::uint64_t wanted) { return issuer.issue(stash, wanted); }
  /// All the ids that it gives without time passing.
  std::vector<std::uint64_t> drain();
  void close();

  Refusal refusal() const { return issuer.probe().refusal; }
  Status status() const { return keeper.status(clock.boot()); }
  Result<void> opened() const;
  /// Its alarms so far, as "+name" and "-name".
  std::vector<std::string> alarms() const;

  HandClock clock;
  Issuer<HandClock, PausableAtomic> issuer;
  Stash stash;
  Keeper keeper;
  PulseWatch watch;
  Link link = Link::up;
  bool paused = false;
  std::optional<Request> outstanding;
  BootTime wake;
  std::vector<Event> events;

 private:
  Rig& rig_;
};

/// Claims take the first number in their order: 0, 2, 4 and so on, while the store is calm.
class Rig : public HandStore {
 public:
  Rig() : HandStore([this] { return true_time(); }) { make_calm(); }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  /// Settings by name. The nodes share a network store unless `embedded` is set.
  Node& start(const SettingValues& settings = {}, Duration clock_error = {},
              Node::Link link = Node::Link::up);
  /// Lets time pass, waking the nodes when they ask.
  void pass(Duration span);
  WorkerRecord worker(std::uint64_t number) const;

  WallTime true_time() const { return WallTime(std::chrono::seconds(1'800'000'000) + elapsed); }

  Duration elapsed = std::chrono::hours(1);
  bool embedded = false;
  /// Every choice of number is left to chance.
  bool chooses_at_random = false;
  bool classic_nodes = false;
  std::optional<Timestamp> last_seen;
  /// How far the hosts' hardware clock is from the true time; empty if they have none.
  std::optional<Duration> hardware_clock_error;

 private:
  std::list<Node> nodes_;
  std::mt19937_64 random_{1};
};

/// In the twitter layout.
inline DecodedId parts_of(std::uint64_t id) {
  static const Layout twitter;
  return twitter.decode(Id(id)).value();
}

}  // namespace firn::test
