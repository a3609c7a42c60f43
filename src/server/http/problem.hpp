#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include <firn/error.hpp>

namespace firn::server {

/// Every final status that the server sends, in the order of `status_texts`.
enum class HttpStatus {
  ok,
  no_content,
  bad_request,
  unauthorized,
  forbidden,
  not_found,
  method_not_allowed,
  request_timeout,
  conflict,
  content_too_large,
  too_many_requests,
  headers_too_large,
  unavailable,
};

struct StatusText {
  int number;
  std::string_view line;

  std::string_view reason() const { return line.substr(13, line.size() - 15); }
};

inline constexpr std::array<StatusText, 13> status_texts = {{
    {200, "HTTP/1.1 200 OK\r\n"},
    {204, "HTTP/1.1 204 No Content\r\n"},
    {400, "HTTP/1.1 400 Bad Request\r\n"},
    {401, "HTTP/1.1 401 Unauthorized\r\n"},
    {403, "HTTP/1.1 403 Forbidden\r\n"},
    {404, "HTTP/1.1 404 Not Found\r\n"},
    {405, "HTTP/1.1 405 Method Not Allowed\r\n"},
    {408, "HTTP/1.1 408 Request Timeout\r\n"},
    {409, "HTTP/1.1 409 Conflict\r\n"},
    {413, "HTTP/1.1 413 Content Too Large\r\n"},
    {429, "HTTP/1.1 429 Too Many Requests\r\n"},
    {431, "HTTP/1.1 431 Request Header Fields Too Large\r\n"},
    {503, "HTTP/1.1 503 Service Unavailable\r\n"},
}};

constexpr const StatusText& text_of(HttpStatus status) {
  return status_texts[static_cast<std::size_t>(status)];
}

/// Why a request is refused: an RFC 9457 problem.
struct Problem {
  HttpStatus status = HttpStatus::bad_request;
  /// The name of an ErrorCode, or one that only HTTP has.
  std::string_view code;
  std::string detail;
  /// With 405, the methods that the route takes.
  std::string_view allow;
  /// With 429 and 503.
  std::chrono::seconds retry_after{1};
};

inline Problem bad_request(std::string detail) {
  return {HttpStatus::bad_request, to_string(ErrorCode::invalid_argument), std::move(detail)};
}

/// This node cannot do it now; another may.
inline Problem unavailable(const Error& error) {
  return {HttpStatus::unavailable, to_string(error.code()), error.message()};
}

/// This caller has had its share.
inline Problem over_limit(std::string detail, std::chrono::nanoseconds wait) {
  return {HttpStatus::too_many_requests,
          "over_limit",
          std::move(detail),
          {},
          std::chrono::ceil<std::chrono::seconds>(wait)};
}

inline Problem overloaded(std::string detail) {
  return {HttpStatus::unavailable, "overloaded", std::move(detail)};
}

}  // namespace firn::server
