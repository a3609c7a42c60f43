#include "lib/sequence/table/table_machine.hpp"

#include <algorithm>
#include <utility>

namespace firn {

TableMachine::TableMachine(SequenceInfo info, BlockPolicy policy, HotCounter& counter,
                           RandomSource random)
    : SequenceMachine(info.name, Dispenser(counter, policy, Calendar()), std::move(random)),
      info_(std::move(info)) {}

std::optional<Request> TableMachine::next_request(Now /*now*/, bool /*continuing*/) {
  // Only the table knows what is left: a group's databases each have a counter.
  const std::uint64_t count = dispenser().want(max_sequence_number);
  if (count == 0) return std::nullopt;
  return Request{.kind = Request::Kind::reserve, .key = name(), .count = count};
}

Result<void> TableMachine::receive(Now now, const Reply& reply) {
  const std::vector<Block>& blocks = reply.reservation.blocks;
  if (const auto& regression = reply.reservation.regression) raise_regression(now, *regression);
  for (const Block& block : blocks) info_.next = std::max(info_.next, block.end);
  info_.remaining = max_sequence_number + 1 - info_.next;
  grant(blocks, Period{});
  return {};
}

SequenceStatus TableMachine::describe(Now /*now*/) const { return {.info = info_}; }

}  // namespace firn
