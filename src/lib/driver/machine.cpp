#include "lib/driver/machine.hpp"

#include "lib/driver/table_gateway.hpp"
#include "lib/platform/assign.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/foreign_workers.hpp"

namespace firn {
namespace {

Result<void> fill_reply(Store& store, const Request& request, Deadline deadline, Reply& reply) {
  switch (request.kind) {
    case Request::Kind::read:
      return assign(reply.value, store.read(request.key, deadline));
    case Request::Kind::list:
      return assign(reply.records, store.list(request.key, deadline));
    case Request::Kind::now:
      return assign(reply.time, store.now(deadline));
    case Request::Kind::hold_node: {
      const NodeWish wish{request.key, request.desired, request.owner};
      auto rivals = FIRN_TRY(hold_classic_nodes(*store.nodes(), {&wish, 1}, deadline));
      reply.value = std::move(rivals.front());
      return {};
    }
    case Request::Kind::drop_node:
      return store.nodes()->drop(request.key, request.owner, deadline);
    case Request::Kind::create_node:
      return assign(reply.won, store.nodes()->create(request.key, request.desired, deadline));
    case Request::Kind::directories:
      return assign(reply.directories, store.directories(deadline));
    case Request::Kind::reserve: {
      BlockTable& table = dynamic_cast<TableGateway&>(store).table();
      return assign(reply.reservation, table.reserve(request.key, request.count, deadline));
    }
    case Request::Kind::pulse:
      return {};
    case Request::Kind::swap:
      break;
  }
  const auto outcome =
      FIRN_TRY(store.swap(request.key, request.expected, request.desired, deadline));
  reply.won = outcome == Swap::won;
  return {};
}

}  // namespace

Reply perform(Store& store, const Request& request, Deadline deadline) noexcept {
  Reply reply;
  const auto done = no_throw([&] { return fill_reply(store, request, deadline, reply); });
  if (!done) reply.error = done.error();
  return reply;
}

}  // namespace firn
