#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/raw_connection.hpp"
#include "support/process.hpp"

namespace firn::bench {

/// Many open connections, which all ask for one id at a time. wrk would not notice a connection
/// that is never answered. Here each gets as many answers as the others, and any failure throws.
class Crowd {
 public:
  /// Returns when every connection has been answered once.
  Crowd(std::uint16_t port, int connections);

  /// Each connection asks again as soon as its answer has been read.
  double requests_per_second();
  /// The server is held still until a request waits on every connection. It then never waits for
  /// this process, so the figure does not depend on how fast requests can be made.
  double cpu_micros_per_request(test::Process& server);

  /// From every answer so far.
  const std::vector<std::uint64_t>& ids() const { return ids_; }

 private:
  void ask(test::RawConnection& connection) const;
  void read_answer(test::RawConnection& connection);
  void ask_again_on_all();

  const std::string request_ = test::request_text("POST", "/v1/ids");
  std::vector<test::RawConnection> connections_;
  std::vector<std::uint64_t> ids_;
};

}  // namespace firn::bench
