#include "server/http/api.hpp"

#include <vector>

#include <firn/uuid.hpp>

#include "embedded/dashboard_page.hpp"
#include "embedded/openapi.hpp"
#include "server/http/dashboard.hpp"
#include "server/http/documents.hpp"
#include "server/node/metrics.hpp"

namespace firn::server {
namespace {

// A person watches the status of one node; Prometheus scrapes every node, always.
constexpr std::chrono::seconds pool_age_for_status{2};
constexpr std::chrono::seconds pool_age_for_metrics{60};

void serve_dashboard(Client& client) {
  static const std::string lines = page_headers(embedded::dashboard_page);
  client.reply(Route::dashboard, lines, embedded::dashboard_page);
}

}  // namespace

void Api::handle(const Request& request, Client& client) {
  Call call = parse_call(request.method, request.target);
  const Route route = call.route;
  if (needs_token(route) && !authorized(request)) {
    return client.refuse(route, {HttpStatus::unauthorized, "unauthorized",
                                 "send the server's token as: Authorization: Bearer TOKEN"});
  }
  if (call.problem) return client.refuse(route, *call.problem);

  switch (route) {
    case Route::id:
    case Route::batch:
    case Route::leaf_snowflake:
      return ids_.issue(call, request.wants_text, client);
    case Route::sequence_next:
    case Route::sequence_range:
    case Route::leaf_segment:
      return sequences_.issue(std::move(call), request.wants_text, client);
    case Route::uuids:
      return issue_uuids(call, request.wants_text, client);
    case Route::decode:
      return decode(call.name, client);
    case Route::health:
      return client.reply(route, headers::text, "ok\n");
    case Route::readiness:
      return report_readiness(request, client);
    case Route::status:
      return client.reply(route, headers::json, status_json(node_.snapshot(pool_age_for_status)));
    case Route::metrics:
      return client.reply(route, headers::metrics,
                          metrics_text(node_.snapshot(pool_age_for_metrics)));
    case Route::openapi:
      return client.reply(route, headers::json, embedded::openapi);
    case Route::dashboard:
      return serve_dashboard(client);
    case Route::none:  // It comes with a problem.
      return;
  }
}

bool Api::authorized(const Request& request) const {
  return node_.token().empty() || bears_token(request.authorization, node_.token());
}

void Api::decode(const std::string& text, Client& client) const {
  const auto answer = [&client](const auto& decoded) {
    if (!decoded) return client.refuse(Route::decode, bad_request(decoded.error().message()));
    client.reply(Route::decode, headers::json, decoded->to_json());
  };
  constexpr std::size_t shortest_uuid = 32;
  if (text.size() >= shortest_uuid) return answer(Uuid::parse(text));
  const Result<Id> id = Id::parse(text);
  answer(id ? node_.options().layout.decode(*id) : id.error());
}

void Api::issue_uuids(const Call& call, bool as_text, Client& client) {
  std::vector<Uuid> uuids(call.count);
  const Result<void> made = call.uuid_version == 7 ? fill_uuid_v7(uuids) : fill_uuid_v4(uuids);
  if (!made) return client.refuse(call.route, unavailable(made.error()));

  char* const begin = body_.prepare(uuids.size() * (Uuid::text_size + 3) + 1);
  char* out = begin;
  if (as_text) {
    for (const Uuid& uuid : uuids) {
      out = uuid.to_chars(out);
      *out++ = '\n';
    }
  } else {
    for (const Uuid& uuid : uuids) {
      *out++ = ',';
      *out++ = '"';
      out = uuid.to_chars(out);
      *out++ = '"';
    }
    *begin = '[';
    *out++ = ']';
  }
  traffic_.uuids.add(uuids.size());
  client.reply(call.route, as_text ? headers::text : headers::json, {begin, out});
}

void Api::report_readiness(const Request& request, Client& client) const {
  const Status status = node_.status();
  if (!status.problem) return client.reply(Route::readiness, headers::text, "ready\n");
  Problem problem = unavailable(*status.problem);
  // The message may name the store's hosts and other nodes.
  if (!authorized(request)) problem.detail = "not ready; ask with the token to learn why";
  client.refuse(Route::readiness, problem);
}

}  // namespace firn::server
