#include <fmt/format.h>

#include <algorithm>

#include "lib/text/strings.hpp"
#include "stores/mysql/tables/counter_table.hpp"

namespace firn {
namespace {

class TddlTable final : public CounterTable {
 public:
  TddlTable(const SequenceTable& settings, DatabaseGroup databases)
      : CounterTable(settings.table, {"name", "value", "1", ", `gmt_modified` = NOW()"},
                     std::move(databases)),
        step_(settings.block > 0 ? settings.block : usual_step),
        realign_(settings.realign) {}

  Traits traits() const override {
    if (database_count() == 1) return {.step = step_};
    return {.step = step_, .largest = most_steps_in_a_group * step_, .longest_run = step_};
  }

 private:
  static constexpr std::uint64_t usual_step = 1000;
  /// In a group each step is a block of its own.
  static constexpr std::uint64_t most_steps_in_a_group = 10'000;

  Result<Rise> plan(const Database& database, const Counter& counter,
                    std::uint64_t count) const override {
    const std::uint64_t steps = (count + step_ - 1) / step_;
    if (database_count() > 1) {
      return plan_in_group(database, counter, std::min(steps, most_steps_in_a_group));
    }
    const std::uint64_t value = counter.value + steps * step_;
    return Rise{value, {{counter.value + 1, value + 1}}};
  }

  // Of n databases, number i keeps its value at i steps past a multiple of n steps. A client adds
  // n steps, and owns the one step that follows the new value.
  Result<Rise> plan_in_group(const Database& database, const Counter& counter,
                             std::uint64_t steps) const {
    const std::uint64_t round = database_count() * step_;
    const std::uint64_t place = database.index * step_;
    const std::uint64_t to_line = (place + round - counter.value % round) % round;
    if (to_line != 0 && !realign_) {
      return invalid(fmt::format(
          "the row {} in {} is out of line, and could give another database's numbers: its value "
          "{} should leave {} when divided by {}; check `block` and the order of `databases`, or "
          "set realign = true to move it up",
          quote(counter.name), database.label, counter.value, place, round));
    }
    Rise rise{counter.value + to_line};
    for (std::uint64_t i = 0; i < steps; ++i) {
      rise.value += round;
      rise.blocks.push_back({rise.value + 1, rise.value + step_ + 1});
    }
    return rise;
  }

  std::uint64_t step_;
  bool realign_;
};

}  // namespace

std::shared_ptr<BlockTable> tddl_table(const SequenceTable& settings, DatabaseGroup databases) {
  return std::make_shared<TddlTable>(settings, std::move(databases));
}

}  // namespace firn
