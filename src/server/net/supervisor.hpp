// What the server and the system's service manager say to each other.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <firn/result.hpp>

#include "lib/platform/descriptor.hpp"

namespace firn::server {

/// Sends systemd's readiness protocol (sd_notify(3)) to `socket`, the value of NOTIFY_SOCKET.
/// Does nothing if that is empty. Never waits.
void notify_service_manager(const std::string& socket, std::string_view assignments);

/// SIGTERM, SIGINT and SIGHUP, and requests to stop from other threads.
class Signals {
 public:
  enum class Wish { none, stop, reload };

  /// Blocks those signals in the calling thread, for good.
  static Result<Signals> open();

  /// For any thread.
  void request_stop() const;
  /// The next wish, or none by `deadline`.
  Wish wait(std::chrono::steady_clock::time_point deadline) const;

 private:
  Descriptor signals_;
  Descriptor requests_;
};

}  // namespace firn::server
