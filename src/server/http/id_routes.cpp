#include "server/http/id_routes.hpp"

#include <algorithm>

namespace firn::server {
namespace {

/// After its share, a loop leaves the rest of the tick to the other loops for this long.
constexpr Duration turn_pause = std::chrono::microseconds(100);
/// A renewal may end a wait for the store at any moment.
constexpr Duration store_poll = std::chrono::milliseconds(2);
constexpr Duration renewal_grace = std::chrono::milliseconds(500);
constexpr Duration longest_tick_wait = std::chrono::milliseconds(250);

/// Fills `ids` from `filled` on, and gives the error that stopped it short.
std::optional<Error> fill_some(Generator& generator, std::span<Id> ids, std::size_t& filled) {
  while (filled < ids.size()) {
    const Result<std::size_t> count = generator.try_fill(ids.subspan(filled));
    if (!count) return count.error();
    filled += *count;
  }
  return std::nullopt;
}

char* put_text(char* out, std::string_view text) {
  return std::copy(text.begin(), text.end(), out);
}

char* put_id_object(char* out, Id id) {
  char* digits = put_text(out, R"({"id":")");
  char* digits_end = id.write(digits);
  out = std::copy(digits, digits_end, put_text(digits_end, R"(","idNumeric":)"));
  return put_text(out, "}");
}

char* put_id_array(char* out, std::span<const Id> ids) {
  out = write_decimals(put_text(out, "[\""), ids, R"(",")");
  return put_text(out - 2, "]");
}

}  // namespace

IdRoutes::IdRoutes(Node& node, Scheduler& scheduler, Traffic& traffic)
    : node_(node),
      scheduler_(scheduler),
      traffic_(traffic),
      ids_per_tick_(node.options().layout.ids_per_tick() * node.options().lanes),
      patience_(node.options().timeout + node.options().layout.tick()) {}

void IdRoutes::issue(const Call& call, bool as_text, Client& client) {
  Generator* generator = node_.generator().get();
  if (!generator) {
    const Status status = node_.generator().status();
    if (status.problem) return client.refuse(call.route, unavailable(*status.problem));
    generator = node_.generator().get();  // It has opened this very moment.
  }

  const Order order{&client, call.route, as_text};
  if (ids_.size() < call.count) ids_.resize(call.count);
  const std::span<Id> ids(ids_.data(), call.count);
  std::size_t filled = 0;
  if (node_.waiting().load(std::memory_order_relaxed) == 0) {
    const std::optional<Error> error = fill_some(*generator, ids, filled);
    if (!error) return deliver(order, ids);
    if (!worth_waiting_for(*error)) return client.refuse(call.route, unavailable(*error));
  }
  enqueue(order, ids, filled);
}

// A window that ran out during a pause of the process is about to be renewed. But a node that has
// been in trouble for a while says so at once, and the client goes to another.
bool IdRoutes::worth_waiting_for(const Error& error) const {
  if (!error.retry_after()) return false;
  if (error.code() == ErrorCode::sequence_exhausted) return true;
  if (error.code() != ErrorCode::store_unavailable) return false;
  const std::vector<ActiveAlarm> alarms = node_.generator().status().alarms;
  return std::none_of(alarms.begin(), alarms.end(), [](const ActiveAlarm& active) {
    return (active.alarm == Alarm::renewal_overdue || active.alarm == Alarm::worker_lost) &&
           wall_now() - active.since > renewal_grace;
  });
}

void IdRoutes::enqueue(const Order& order, std::span<const Id> ids, std::size_t filled) {
  waiters_.push_back({order, {ids.begin(), ids.end()}, filled, boot_now() + patience_});
  ++node_.waiting();
  traffic_.waits.add();
  if (!wake_pending_) serve_waiters();
}

void IdRoutes::serve_waiters() {
  const std::optional<Error> error = serve_one_round();
  if (error) refuse_waiters(*error, worth_waiting_for(*error) ? boot_now() : BootTime::max());
  if (waiters_.empty()) return;

  if (!error) return wake_after(node_.waiting() > waiters_.size() ? turn_pause : Duration::zero());
  const bool for_tick = error->code() == ErrorCode::sequence_exhausted;
  wake_after(std::min(*error->retry_after(), for_tick ? longest_tick_wait : store_poll));
}

std::optional<Error> IdRoutes::serve_one_round() {
  Generator& generator = *node_.generator().get();
  const std::size_t share = std::max<std::size_t>(1, ids_per_tick_ / node_.waiting());
  const BootTime deadline = boot_now() + patience_;

  for (std::size_t turns = waiters_.size(); turns > 0; --turns) {
    Waiter& waiter = waiters_.front();
    const std::size_t before = waiter.filled;
    const std::span<Id> ids(waiter.ids);
    std::optional<Error> error =
        fill_some(generator, ids.first(std::min(ids.size(), before + share)), waiter.filled);
    if (waiter.filled == before) return error;

    if (waiter.filled == ids.size()) {
      deliver(waiter.order, ids);
      --node_.waiting();
    } else {
      waiter.deadline = deadline;
      waiters_.push_back(std::move(waiter));
    }
    waiters_.pop_front();
    if (error) return error;
  }
  return std::nullopt;
}

// Each joins at the back with the latest deadline, so the first is the first due.
void IdRoutes::refuse_waiters(const Error& error, BootTime due_by) {
  while (!waiters_.empty() && waiters_.front().deadline <= due_by) {
    const Order order = waiters_.front().order;
    waiters_.pop_front();
    --node_.waiting();
    order.client->refuse(order.route, unavailable(error));
  }
}

void IdRoutes::wake_after(Duration delay) {
  wake_pending_ = true;
  scheduler_.post_after(delay, [this] {
    wake_pending_ = false;
    serve_waiters();
  });
}

void IdRoutes::deliver(const Order& order, std::span<const Id> ids) {
  constexpr std::size_t room_for_punctuation = 64;
  char* const begin = body_.prepare(ids.size() * decimal_list_stride + room_for_punctuation);
  const bool bare = order.route == Route::leaf_snowflake;
  const char* end = bare                       ? ids.front().write(begin)
                    : order.as_text            ? write_decimals(begin, ids, "\n")
                    : order.route == Route::id ? put_id_object(begin, ids.front())
                                               : put_id_array(begin, ids);
  traffic_.ids.add(ids.size());
  order.client->reply(order.route, bare || order.as_text ? headers::text : headers::json,
                      {begin, end});
}

}  // namespace firn::server
