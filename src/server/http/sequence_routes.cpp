#include <fmt/format.h>

#include "server/http/documents.hpp"
#include "server/http/route_context.hpp"
#include "server/node/sequence_draw.hpp"

namespace firn::server {
namespace {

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

void answer_sequence(const RouteContext& context) {
  using Kind = SequenceDraw::Kind;
  const Call& call = context.call;
  const Kind kind = call.route == Route::sequence_range ? Kind::range
                    : call.route == Route::leaf_segment ? Kind::number
                                                        : Kind::texts;
  const auto answer = [kind, count = call.count, as_text = context.request.wants_text,
                       &traffic = context.traffic](Exchange& exchange,
                                                   const SequenceDraw::Outcome& drawn) {
    if (!drawn) return exchange.refuse(sequence_problem(drawn.error()));
    traffic.sequence_numbers.add(count);
    if (kind == Kind::number) return exchange.reply(headers::text, drawn->front());
    if (as_text) return exchange.reply(headers::text, fmt::format("{}\n", fmt::join(*drawn, "\n")));
    if (kind == Kind::texts) return exchange.reply(headers::json, string_array_json(*drawn));
    exchange.reply(headers::json,
                   fmt::format(R"({{"first":"{}","last":"{}"}})", drawn->front(), drawn->back()));
  };

  SequenceDraw draw(context.space.sequences(), call.name, kind, call.count);
  if (const auto drawn = draw.try_finish()) return answer(context.exchange, *drawn);
  context.in_background([rest = std::move(draw)]() mutable { return rest.finish(); }, answer);
}

}  // namespace firn::server
