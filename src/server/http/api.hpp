#pragma once

#include "server/http/buffer.hpp"
#include "server/http/id_routes.hpp"
#include "server/http/sequence_routes.hpp"
#include "server/http/service.hpp"
#include "server/node/node.hpp"

namespace firn::server {

/// Every route, on one loop.
class Api final : public Service {
 public:
  Api(Node& node, Scheduler& scheduler, Traffic& traffic)
      : node_(node),
        traffic_(traffic),
        ids_(node, scheduler, traffic),
        sequences_(node, scheduler, traffic) {}

  void handle(const Request& request, Client& client) override;

 private:
  bool authorized(const Request& request) const;
  void decode(const std::string& text, Client& client) const;
  void issue_uuids(const Call& call, bool as_text, Client& client);
  void report_readiness(const Request& request, Client& client) const;

  Node& node_;
  Traffic& traffic_;
  IdRoutes ids_;
  SequenceRoutes sequences_;
  Buffer body_;
};

}  // namespace firn::server
