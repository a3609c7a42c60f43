// Request targets, and the headers that the server reads.
#include "lib/text/strings.hpp"
#include "server/http/route.hpp"
#include "server/limits.hpp"
#include "target.hpp"

void firn::fuzz::test(std::string_view input) {
  using server::Method;
  using server::Route;
  for (const Method method : {Method::get, Method::head, Method::post, Method::other}) {
    const server::Call call = server::parse_call(method, input);
    REQUIRE(call.route == server::parse_call(Method::get, input).route);
    if (call.problem) {
      require_fit_message(call.problem->detail);
      continue;
    }
    REQUIRE(call.route != Route::none);
    REQUIRE(call.count >= 1);
    REQUIRE(call.count <= (call.route == Route::sequence_range ? server::limits::range_count
                                                               : server::limits::count));
    REQUIRE(call.uuid_version == 7 || call.uuid_version == 4);
  }

  // No name, once escaped, leads to another route or changes the query.
  if (!input.empty()) {
    const server::Call call = server::parse_call(
        Method::post, "/v1/sequences/" + percent_encode(input) + "/next?count=7");
    REQUIRE(call.route == Route::sequence_next);
    REQUIRE(call.problem || (call.name == input && call.count == 7));
  }

  server::Acceptance acceptance;
  acceptance.add("application/json");
  acceptance.add(input);
  REQUIRE(!acceptance.text_only());
  REQUIRE(server::bearer_token(input) != "token" || input.find("token") != std::string_view::npos);
}
