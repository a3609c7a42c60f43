// The JSON of etcd's v3 gateway.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store.hpp>

namespace firn::etcd {

struct Request {
  std::string_view path;
  std::string body;
  /// Whether it may be sent again when its outcome is unknown.
  bool repeatable = true;
};

Request authenticate_request(std::string_view user, std::string_view password);
/// One key or, with `end`, the keys in [key, end).
Request range_request(std::string_view key, std::string_view end = {});
/// The keys in [key, end), without their values.
Request keys_request(std::string_view key, std::string_view end);
Request swap_request(std::string_view key, const std::optional<std::string>& expected,
                     std::string_view desired);

/// What firn uses of any reply.
struct Reply {
  /// A gRPC status; 0 is success.
  int code = 0;
  std::string message;
  std::vector<Record> records;
  bool succeeded = false;
  std::string token;
  std::optional<std::chrono::sys_seconds> date;
};

/// Empty unless the text is a reply of etcd's.
std::optional<Reply> parse_reply(std::string_view text);

}  // namespace firn::etcd
