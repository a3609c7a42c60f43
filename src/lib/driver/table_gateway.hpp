#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <firn/store.hpp>

#include "lib/sequence/table/block_table.hpp"

namespace firn {

/// Lets a Connection carry Request::Kind::reserve to an existing table, so that tables run on the
/// same threads, queue and timers as stores. It has no records.
class TableGateway final : public Store {
 public:
  explicit TableGateway(std::shared_ptr<BlockTable> table) : table_(std::move(table)) {}

  BlockTable& table() const { return *table_; }

  Result<std::optional<std::string>> read(std::string_view, Deadline) override {
    return not_a_store();
  }
  Result<std::vector<Record>> list(std::string_view, Deadline) override { return not_a_store(); }
  Result<Swap> swap(std::string_view, const std::optional<std::string>&, std::string_view,
                    Deadline) override {
    return not_a_store();
  }
  Result<std::optional<StoreTime>> now(Deadline) override { return not_a_store(); }

 private:
  static Error not_a_store() { return {ErrorCode::internal, "a table only reserves numbers"}; }

  std::shared_ptr<BlockTable> table_;
};

}  // namespace firn
