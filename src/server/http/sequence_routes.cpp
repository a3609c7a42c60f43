#include "server/http/sequence_routes.hpp"

#include <fmt/format.h>

#include "lib/platform/try.hpp"
#include "server/http/documents.hpp"

namespace firn::server {
namespace {

enum class Waiting { never, allowed };

bool needs_the_store(const Error& error) {
  return error.code() == ErrorCode::store_unavailable && error.retry_after();
}

/// Even at its maximum: only the store can say whether numbers have been given back since.
bool store_may_answer(const SequenceStatus& status) { return status.ready || !status.problem; }

/// Adds to `numbers` what `call` still lacks.
Result<void> draw(const Sequence& sequence, const Call& call, Waiting waiting,
                  std::vector<std::string>& numbers) {
  const bool wait = waiting == Waiting::allowed;
  if (call.route == Route::sequence_range) {
    const auto range = FIRN_TRY(wait ? sequence.range(call.count) : sequence.try_range(call.count));
    numbers = {std::to_string(range.first), std::to_string(range.last)};
  } else if (call.route == Route::leaf_segment) {
    const auto number = FIRN_TRY(wait ? sequence.next() : sequence.try_next());
    numbers = {std::to_string(number)};
  } else {
    while (numbers.size() < call.count) {
      const std::size_t drawn = numbers.size();
      numbers.resize(call.count);
      const auto rest = std::span(numbers).subspan(drawn);
      const auto count = wait ? sequence.fill_text(rest) : sequence.try_fill_text(rest);
      numbers.resize(drawn + count.value_or(0));
      if (!count) return count.error();
    }
  }
  return {};
}

Problem sequence_problem(const Error& error) {
  Problem problem = unavailable(error);
  if (error.code() == ErrorCode::unknown_sequence) problem.status = HttpStatus::not_found;
  if (error.code() == ErrorCode::invalid_argument) problem.status = HttpStatus::bad_request;
  // At its maximum: neither a wait nor another node would help.
  if (error.code() == ErrorCode::sequence_exhausted && !error.retry_after()) {
    problem.status = HttpStatus::conflict;
  }
  return problem;
}

}  // namespace

void SequenceRoutes::issue(Call call, bool as_text, Client& client) {
  Order order{std::move(call), as_text, &client, {}};
  if (!finish_on_the_spot(order)) finish_in_background(std::move(order));
}

bool SequenceRoutes::finish_on_the_spot(Order& order) {
  const Call& call = order.call;
  const Result<Sequence> sequence = node_.sequences().try_get(call.name);
  if (!sequence) {
    if (needs_the_store(sequence.error())) return false;
    answer(order, sequence.error());
    return true;
  }
  if (sequence->definition().strict) return false;
  // Numbers drawn for a request that then fails are skipped, so do not start on too few.
  if (call.route == Route::sequence_next && call.count > 1) {
    const SequenceStatus status = sequence->status();
    if (status.ready && status.in_hand < call.count) return false;
  }

  const Result<void> outcome = draw(*sequence, call, Waiting::never, order.numbers);
  if (!outcome && needs_the_store(outcome.error()) && store_may_answer(sequence->status())) {
    return false;
  }
  answer(order, outcome);
  return true;
}

void SequenceRoutes::finish_in_background(Order order) {
  Client& client = *order.client;
  const Route route = order.call.route;
  const auto refuse = [&client, route] {
    client.refuse(route, overloaded("too many requests are waiting for the store; try again"));
  };
  const BootTime start_by = boot_now() + node_.options().timeout;

  const bool queued =
      node_.blocking().submit([this, refuse, start_by, job = std::move(order)]() mutable {
        if (boot_now() > start_by) return scheduler_.post(refuse);
        const Result<Sequence> sequence = node_.sequences().get(job.call.name);
        const Result<void> outcome =
            sequence ? draw(*sequence, job.call, Waiting::allowed, job.numbers) : sequence.error();
        scheduler_.post([this, outcome, done = std::move(job)] { answer(done, outcome); });
      });
  if (!queued) refuse();
}

void SequenceRoutes::answer(const Order& order, const Result<void>& outcome) {
  Client& client = *order.client;
  const Route route = order.call.route;
  if (!outcome) return client.refuse(route, sequence_problem(outcome.error()));

  traffic_.sequence_numbers.add(order.call.count);
  const std::vector<std::string>& numbers = order.numbers;
  if (route == Route::leaf_segment) return client.reply(route, headers::text, numbers.front());
  if (order.as_text) {
    return client.reply(route, headers::text, fmt::format("{}\n", fmt::join(numbers, "\n")));
  }
  client.reply(route, headers::json,
               route == Route::sequence_range
                   ? fmt::format(R"({{"first":"{}","last":"{}"}})", numbers.front(), numbers.back())
                   : string_array_json(numbers));
}

}  // namespace firn::server
