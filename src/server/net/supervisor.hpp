// What the server and the system's service manager say to each other.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include <firn/result.hpp>

#include "lib/platform/descriptor.hpp"

namespace firn::server {

/// Sends systemd's readiness protocol (sd_notify(3)) to `socket`, the value of NOTIFY_SOCKET.
/// Does nothing if that is empty. Never waits.
void notify_service_manager(const std::string& socket, std::string_view assignments);

/// SIGTERM, SIGINT, or a request from another thread.
class StopRequests {
 public:
  /// Blocks those signals in the calling thread, for good.
  static Result<StopRequests> open();

  /// For any thread.
  void request() const;
  /// Until the next request, or the end of `limit`.
  void wait(std::optional<std::chrono::milliseconds> limit = std::nullopt) const;

 private:
  Descriptor signals_;
  Descriptor requests_;
};

}  // namespace firn::server
