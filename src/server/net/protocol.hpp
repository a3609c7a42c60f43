// What an event loop needs of the protocol that it carries. All calls are on the loop's thread.
#pragma once

#include <memory>

namespace firn::server {

class Session;

/// One loop's side of a protocol.
class Protocol {
 public:
  virtual ~Protocol() = default;

  virtual std::unique_ptr<Session> new_session() = 0;
  /// Called before the first session and then several times a second. While the loop is
  /// `draining`, each connection should end with the last request that it has sent.
  virtual void refresh(bool draining) = 0;
};

}  // namespace firn::server
