#include <algorithm>

#include "stores/mysql/tables/counter_table.hpp"

namespace firn {
namespace {

class LeafTable final : public CounterTable {
 public:
  LeafTable(const SequenceTable& settings, DatabaseGroup databases)
      : CounterTable(settings.table, {"biz_tag", "max_id", "`step`", ""}, std::move(databases)),
        least_step_(std::max<std::uint64_t>(settings.block, 1)) {}

  Traits traits() const override { return {.step = least_step_}; }

 private:
  // A client may take more than the row's step, and never changes that column.
  Result<Rise> plan(const Database& /*database*/, const Counter& counter,
                    std::uint64_t count) const override {
    const std::uint64_t max_id = counter.value + std::max(count, counter.step);
    return Rise{max_id, {{counter.value, max_id}}};
  }

  std::uint64_t least_step_;
};

}  // namespace

std::shared_ptr<BlockTable> leaf_table(const SequenceTable& settings, DatabaseGroup databases) {
  return std::make_shared<LeafTable>(settings, std::move(databases));
}

}  // namespace firn
