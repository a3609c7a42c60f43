#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "stores/net/network_config.hpp"

namespace firn::etcd {

struct HttpReply {
  long status = 0;
  std::string body;
  std::optional<std::chrono::sys_seconds> date;
};

/// Posts JSON to one address of one endpoint, over a connection that it keeps open.
class HttpClient {
 public:
  HttpClient(const NetworkConfig& config, const Endpoint& endpoint, const std::string& address);
  ~HttpClient();

  /// Sends the request at most once.
  Result<HttpReply> post(std::string_view path, const std::string& body, const std::string& token,
                         Deadline deadline);
  /// False if the latest request certainly did not leave.
  bool may_have_sent() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace firn::etcd
