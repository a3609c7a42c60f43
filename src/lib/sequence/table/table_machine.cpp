#include "lib/sequence/table/table_machine.hpp"

#include <fmt/format.h>

#include <utility>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

constexpr std::string_view regression_key = "regression";

class TableGateway final : public Store {
 public:
  explicit TableGateway(std::shared_ptr<BlockTable> table) : table_(std::move(table)) {}

  Result<std::vector<Record>> list(std::string_view directory, Deadline deadline) override {
    const std::vector<std::string_view> parts = firn::split(directory, '/');
    const auto reserved =
        FIRN_TRY(table_->reserve(parts.at(0), parse_unsigned(parts.at(1)).value(), deadline));
    std::vector<Record> records;
    records.reserve(reserved.blocks.size() + 1);
    if (const auto& regression = reserved.regression) {
      records.push_back({std::string(regression_key), *regression});
    }
    for (const Block& block : reserved.blocks) {
      records.push_back({std::to_string(block.first), std::to_string(block.end)});
    }
    return records;
  }

  Result<std::optional<std::string>> read(std::string_view, Deadline) override {
    return not_a_store();
  }
  Result<Swap> swap(std::string_view, const std::optional<std::string>&, std::string_view,
                    Deadline) override {
    return not_a_store();
  }
  Result<std::optional<StoreTime>> now(Deadline) override { return not_a_store(); }

 private:
  static Error not_a_store() { return {ErrorCode::internal, "a table only reserves numbers"}; }

  std::shared_ptr<BlockTable> table_;
};

}  // namespace

std::unique_ptr<Store> table_gateway(std::shared_ptr<BlockTable> table) {
  return std::make_unique<TableGateway>(std::move(table));
}

TableMachine::TableMachine(SequenceInfo info, BlockPolicy policy, HotCounter& counter,
                           RandomSource random)
    : SequenceMachine(info.name, Dispenser(counter, policy, Calendar()), std::move(random)),
      info_(std::move(info)) {}

std::optional<Request> TableMachine::next_request(Now /*now*/, bool /*continuing*/) {
  // Only the table knows what is left: a group's databases each have a counter.
  const std::uint64_t count = dispenser().want(max_sequence_number);
  if (count == 0) return std::nullopt;
  // A connection answers equal listings with one reply; the token keeps any two from being equal.
  return Request{.kind = Request::Kind::list,
                 .key = fmt::format("{}/{}/{}", name(), count, make_token(random()))};
}

Result<void> TableMachine::receive(Now now, const Reply& reply) {
  std::vector<Block> blocks;
  blocks.reserve(reply.records.size());
  for (const Record& record : reply.records) {
    if (record.key == regression_key) {
      raise_regression(now, record.value);
      continue;
    }
    blocks.push_back({parse_unsigned(record.key).value(), parse_unsigned(record.value).value()});
    info_.next = std::max(info_.next, blocks.back().end);
  }
  info_.remaining = max_sequence_number + 1 - info_.next;
  grant(blocks, Period{});
  return {};
}

SequenceStatus TableMachine::describe(Now /*now*/) const { return {.info = info_}; }

}  // namespace firn
