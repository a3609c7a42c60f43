// From a request line to what it asks for. Pure functions of untrusted text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/problem.hpp"
#include "server/http/request.hpp"

namespace firn::server {

/// In the order of `route_names`.
enum class Route {
  id,
  batch,
  decode,
  uuids,
  sequence_next,
  sequence_range,
  leaf_snowflake,
  leaf_segment,
  health,
  readiness,
  status,
  metrics,
  openapi,
  dashboard,
  none,
};

/// As metrics label them.
inline constexpr std::array<std::string_view, 15> route_names = {"id",
                                                                 "batch",
                                                                 "decode",
                                                                 "uuids",
                                                                 "sequence_next",
                                                                 "sequence_range",
                                                                 "leaf_snowflake",
                                                                 "leaf_segment",
                                                                 "health",
                                                                 "readiness",
                                                                 "status",
                                                                 "metrics",
                                                                 "openapi",
                                                                 "dashboard",
                                                                 "none"};

struct Call {
  Route route = Route::none;
  /// The id, sequence name or key in the path, percent-decoded.
  std::string name;
  /// Within the route's limit, and at least 1.
  std::uint64_t count = 1;
  int uuid_version = 7;
  /// If set, the request is refused and only `route` has a meaning.
  std::optional<Problem> problem;
};

/// Takes a path with a query, or a whole URL. Parameters that a route does not know are ignored.
Call parse_call(Method method, std::string_view target);

/// The probes and the dashboard's page, which holds no data, are open to all.
constexpr bool needs_token(Route route) {
  return route != Route::health && route != Route::readiness && route != Route::dashboard;
}

}  // namespace firn::server
