#pragma once

#include <map>
#include <optional>
#include <set>

#include "tools/sim/checkers/checker.hpp"
#include "tools/sim/checkers/duplicates.hpp"
#include "tools/sim/checkers/liveness.hpp"

namespace firn::sim {

/// The checkers' only window on a run: it turns what can be seen from outside into their terms.
class Witness {
 public:
  /// Without `order` the scheme does not claim I1 to I6, and only duplicates and liveness count.
  Witness(std::size_t nodes, std::optional<OrderPromise> order, Checker::Complain complain);

  /// A record that was there before the run.
  void found(std::string_view key, std::string_view value);
  /// Gives what acknowledged() needs, if the record is a counter's.
  std::optional<CounterWrite> applied(Actor writer, std::string_view key, std::string_view value);
  void acknowledged(const CounterWrite& write);
  void unknown_outcome(Actor writer, std::string_view key, std::string_view value);
  void closing(Actor actor) { closing_.insert(actor.process); }
  void backed_up() { saved_writes_ = latest_writes_; }
  /// Ends the checks of I2 to I4, which speak of a store that forgets nothing.
  void restored();
  /// Ends those of I1 to I4, which speak of processes that each have their own windows.
  void cloned();

  Call begin_call(Actor caller, Duration now);
  SeenIds::Repeats issued(const Issue& issue);

  std::uint64_t highest_issued() const { return highest_of_all_; }
  Liveness& liveness() { return liveness_; }

 private:
  Checker::Complain complain_;
  std::vector<std::unique_ptr<Checker>> invariants_;
  Liveness liveness_;
  SeenIds seen_;

  std::map<std::uint64_t, CounterWrite> latest_writes_;
  std::map<std::uint64_t, CounterWrite> saved_writes_;
  std::set<std::size_t> closing_;
  std::map<std::size_t, std::uint64_t> highest_of_process_;
  std::uint64_t highest_of_all_ = 0;
};

}  // namespace firn::sim
