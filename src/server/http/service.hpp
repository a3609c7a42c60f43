// Where the transport meets the routes. Each event loop has a Service of its own, and all calls
// in either direction are made on that loop's thread, but for Scheduler::post.
#pragma once

#include <chrono>
#include <functional>
#include <string_view>

#include "server/http/problem.hpp"
#include "server/http/request.hpp"
#include "server/http/route.hpp"

namespace firn::server {

/// Header lines, complete, so that no reply formats them.
namespace headers {
inline constexpr std::string_view json =
    "Content-Type: application/json\r\nCache-Control: no-store\r\n";
inline constexpr std::string_view text = "Content-Type: text/plain\r\nCache-Control: no-store\r\n";
inline constexpr std::string_view metrics =
    "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\nCache-Control: no-store\r\n";
}  // namespace headers

/// Takes exactly one answer to a request, at once or later, and lives until it has it.
class Client {
 public:
  virtual void reply(Route route, std::string_view header_lines, std::string_view body) = 0;
  virtual void refuse(Route route, const Problem& problem) = 0;

 protected:
  ~Client() = default;
};

class Scheduler {
 public:
  /// Runs `task` on the loop. For any thread.
  virtual void post(std::function<void()> task) = 0;
  /// Runs `task` on the loop after `delay`.
  virtual void post_after(std::chrono::nanoseconds delay, std::function<void()> task) = 0;

 protected:
  ~Scheduler() = default;
};

class Service {
 public:
  virtual ~Service() = default;

  /// Never blocks. `request` is valid until `client` has its answer.
  virtual void handle(const Request& request, Client& client) = 0;
};

}  // namespace firn::server
