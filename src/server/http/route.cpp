#include "server/http/route.hpp"

#include <fmt/core.h>

#include <utility>

#include "lib/text/strings.hpp"
#include "server/limits.hpp"

namespace firn::server {
namespace {

enum class Methods { read, read_or_post, post, any };

struct Pattern {
  Route route;
  Methods methods;
  /// The path; or, if there is a `suffix`, what comes before the name.
  std::string_view path;
  std::optional<std::string_view> suffix;
  /// 0 if the route takes no count.
  std::uint64_t max_count = 0;
  std::uint64_t default_count = 1;
};

constexpr std::array<Pattern, 14> patterns = {{
    {Route::id, Methods::read_or_post, "/v1/ids"},
    {Route::batch, Methods::read_or_post, "/v1/ids/batch", {}, limits::count, 100},
    {Route::decode, Methods::read, "/v1/ids/", ""},
    {Route::uuids, Methods::read_or_post, "/v1/uuids", {}, limits::count},
    {Route::sequence_next, Methods::post, "/v1/sequences/", "/next", limits::count},
    {Route::sequence_range, Methods::post, "/v1/sequences/", "/range", limits::range_count},
    {Route::leaf_snowflake, Methods::any, "/api/snowflake/get/", ""},
    {Route::leaf_segment, Methods::any, "/api/segment/get/", ""},
    {Route::health, Methods::read, "/healthz"},
    {Route::readiness, Methods::read, "/readyz"},
    {Route::status, Methods::read, "/v1/status"},
    {Route::metrics, Methods::read, "/metrics"},
    {Route::openapi, Methods::read, "/openapi.json"},
    {Route::dashboard, Methods::read, "/"},
}};

/// The path of an origin-form or absolute-form target, without a slash at its end.
std::string_view path_of(std::string_view target) {
  if (!target.starts_with('/')) {
    const std::size_t scheme_end = target.find("://");
    if (scheme_end == std::string_view::npos) return target;
    const std::size_t slash = target.find('/', scheme_end + 3);
    target = slash == std::string_view::npos ? "/" : target.substr(slash);
  }
  if (target.size() > 1 && target.ends_with('/')) target.remove_suffix(1);
  return target;
}

/// The name in `path`, still encoded; empty text if the pattern has none.
std::optional<std::string_view> match(const Pattern& pattern, std::string_view path) {
  if (!path.starts_with(pattern.path)) return std::nullopt;
  path.remove_prefix(pattern.path.size());
  if (!pattern.suffix) return path.empty() ? std::optional(path) : std::nullopt;
  if (!path.ends_with(*pattern.suffix)) return std::nullopt;
  path.remove_suffix(pattern.suffix->size());
  if (path.empty() || path.find('/') != std::string_view::npos) return std::nullopt;
  return path;
}

std::optional<Problem> check_method(Methods methods, Method method) {
  const bool reads = method == Method::get || method == Method::head;
  const bool posts = method == Method::post;
  std::string_view allow;
  if (methods == Methods::read && !reads) allow = "GET, HEAD";
  if (methods == Methods::read_or_post && !reads && !posts) allow = "GET, HEAD, POST";
  if (methods == Methods::post && !posts) allow = "POST";
  if (allow.empty()) return std::nullopt;
  return Problem{HttpStatus::method_not_allowed, "method_not_allowed",
                 fmt::format("this route takes {}", allow), allow};
}

std::optional<std::uint64_t> decode_number(std::string_view encoded) {
  const auto text = percent_decode(encoded);
  return text ? parse_unsigned(*text) : std::nullopt;
}

std::optional<Problem> read_query(std::string_view query, const Pattern& pattern, Call& call) {
  bool has_count = false;
  bool has_version = false;
  while (!query.empty()) {
    std::string_view value = take_until(query, '&');
    const std::string_view name = take_until(value, '=');
    if (name == "count") {
      if (std::exchange(has_count, true)) return bad_request("count is given twice");
      call.count = decode_number(value).value_or(0);
      if (call.count < 1 || call.count > pattern.max_count) {
        return bad_request(fmt::format("count must be a whole number from 1 to {}, not {}",
                                       pattern.max_count, quote(value)));
      }
    } else if (name == "version" && pattern.route == Route::uuids) {
      if (std::exchange(has_version, true)) return bad_request("version is given twice");
      const std::uint64_t version = decode_number(value).value_or(0);
      if (version != 7 && version != 4) {
        return bad_request(fmt::format("version must be 7 or 4, not {}", quote(value)));
      }
      call.uuid_version = static_cast<int>(version);
    }
  }
  return std::nullopt;
}

std::optional<Problem> read_arguments(const Pattern& pattern, std::string_view name,
                                      std::string_view query, Call& call) {
  if (!name.empty()) {
    auto decoded = percent_decode(name);
    if (!decoded) return bad_request(fmt::format("{} has a malformed % escape", quote(name)));
    call.name = std::move(*decoded);
  }
  call.count = pattern.default_count;
  return pattern.max_count > 0 ? read_query(query, pattern, call) : std::nullopt;
}

}  // namespace

Call parse_call(Method method, std::string_view target) {
  std::string_view query = target;
  const std::string_view path = path_of(take_until(query, '?'));

  Call call;
  for (const Pattern& pattern : patterns) {
    const auto name = match(pattern, path);
    if (!name) continue;
    call.route = pattern.route;
    call.problem = check_method(pattern.methods, method);
    if (!call.problem) call.problem = read_arguments(pattern, *name, query, call);
    return call;
  }
  call.problem = {HttpStatus::not_found, "not_found",
                  fmt::format("there is no route {}; /openapi.json lists them", quote(path))};
  return call;
}

}  // namespace firn::server
