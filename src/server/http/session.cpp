#include "server/http/session.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <ctime>

#include "server/http/documents.hpp"
#include "server/limits.hpp"

namespace firn::server {

void SessionContext::refresh_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  // The command never leaves the "C" locale, whose names are the ones that HTTP wants.
  std::array<char, 64> text{};
  date_line.assign(text.data(), std::strftime(text.data(), text.size(),
                                              "Date: %a, %d %b %Y %H:%M:%S GMT\r\n", &parts));
}

std::span<char> Session::input_room() {
  const std::size_t room = limits::header_bytes - input_.size();
  return {input_.prepare(room), room};
}

void Session::advance() {
  need_ = Need::turn;
  while (need_ == Need::turn && output_.size() < limits::unread_output_bytes) {
    switch (parser_.parse(input_)) {
      case RequestParser::Progress::complete:
        dispatch();
        break;
      case RequestParser::Progress::refused:
        abandon(parser_.problem());
        break;
      case RequestParser::Progress::awaits_continue:
        output_.append("HTTP/1.1 100 Continue\r\n\r\n");
        need_ = Need::rest;
        break;
      case RequestParser::Progress::incomplete:
        need_ = parser_.begun() ? Need::rest : Need::request;
        break;
    }
  }
}

void Session::dispatch() {
  ++requests_;
  need_ = Need::answer;
  dispatching_ = true;
  context_.service->handle(parser_.request(), *this);
  dispatching_ = false;
}

void Session::abandon(const Problem& problem) {
  abandoned_ = true;
  refuse(Route::none, problem);
}

void Session::reset() {
  parser_.reset();
  input_.clear();
  output_.clear();
  need_ = Need::request;
  abandoned_ = false;
}

void Session::reply(Route route, std::string_view header_lines, std::string_view body) {
  write(route, HttpStatus::ok, header_lines, body);
}

void Session::refuse(Route route, const Problem& problem) {
  std::string lines = "Content-Type: application/problem+json\r\nCache-Control: no-store\r\n";
  if (problem.status == HttpStatus::unavailable) lines += "Retry-After: 1\r\n";
  if (problem.status == HttpStatus::unauthorized) lines += "WWW-Authenticate: Bearer\r\n";
  if (!problem.allow.empty()) lines += fmt::format("Allow: {}\r\n", problem.allow);
  write(route, problem.status, lines, problem_json(problem));
}

void Session::write(Route route, HttpStatus status, std::string_view header_lines,
                    std::string_view body) {
  const Request& request = parser_.request();
  if (abandoned_ || (context_.draining && input_.empty())) {
    need_ = Need::linger;
  } else if (!request.keep_alive) {
    need_ = input_.empty() ? Need::close : Need::linger;
  } else {
    need_ = input_.empty() ? Need::request : Need::turn;
  }

  constexpr std::size_t room_for_other_lines = 256;
  char* out = output_.prepare(room_for_other_lines + header_lines.size() + body.size());
  const auto put = [&out](std::string_view text) {
    out = std::copy(text.begin(), text.end(), out);
  };
  put(text_of(status).line);
  put(context_.date_line);
  put(header_lines);
  if (need_ == Need::close || need_ == Need::linger) {
    put("Connection: close\r\n");
  } else if (request.http_1_0) {
    put("Connection: keep-alive\r\n");
  }
  put("Content-Length: ");
  out = std::to_chars(out, out + 20, body.size()).ptr;
  put("\r\n\r\n");
  const bool has_request = !abandoned_ || parser_.begun();
  if (!has_request || request.method != Method::head) put(body);
  output_.commit(out);

  context_.traffic->replies_to(route, status).add();
  if (!dispatching_ && !abandoned_) on_answer();
}

}  // namespace firn::server
