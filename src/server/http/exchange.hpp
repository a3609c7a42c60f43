#pragma once

#include <cstdint>
#include <stop_token>
#include <string_view>

#include "server/http/problem.hpp"
#include "server/http/traffic.hpp"

namespace firn::server {

/// Header lines, complete, so that no reply formats them.
namespace headers {
inline constexpr std::string_view json =
    "Content-Type: application/json\r\nCache-Control: no-store\r\n";
inline constexpr std::string_view text = "Content-Type: text/plain\r\nCache-Control: no-store\r\n";
inline constexpr std::string_view metrics =
    "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\nCache-Control: no-store\r\n";
}  // namespace headers

/// Takes exactly one answer to a request, at once or later, on its loop's thread.
class Exchange {
 public:
  virtual void reply(std::string_view header_lines, std::string_view body) = 0;
  /// 204.
  virtual void reply_empty() = 0;
  virtual void refuse(const Problem& problem) = 0;
  /// For one who answers later: stopped if the client hangs up, after which this object is gone.
  virtual std::stop_token withdrawn() = 0;
  /// Tells callers apart by their addresses, also behind a proxy that sends X-Forwarded-For.
  virtual std::uint64_t caller() = 0;

  RequestMeter meter;

 protected:
  ~Exchange() = default;
};

}  // namespace firn::server
