#pragma once

#include <memory>
#include <string>

#include "server/http/exchange.hpp"
#include "server/http/request.hpp"
#include "server/net/protocol.hpp"

namespace firn::server {

/// HTTP/1.0 and 1.1 on one loop, without any route.
class HttpProtocol : public Protocol {
 public:
  std::unique_ptr<Session> new_session() override;
  void refresh(bool draining) override;

 private:
  class HttpSession;

  /// Starts the exchange's meter, and answers now or later. Never blocks.
  virtual void handle(const HttpRequest& request, Exchange& exchange) = 0;
  /// Where to count what is refused before it is a request.
  virtual Traffic& unrouted_traffic() = 0;

  std::string date_line_;
  bool draining_ = false;
};

}  // namespace firn::server
