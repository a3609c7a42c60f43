#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lib/platform/descriptor.hpp"
#include "server/http_client.hpp"

namespace firn::test {

/// A TCP connection on loopback, for what a well-behaved client cannot be made to do. A wait of
/// over a minute throws.
class RawConnection {
 public:
  explicit RawConnection(std::uint16_t port);
  explicit RawConnection(Descriptor connected);

  /// False if the other side has closed.
  bool send(std::string_view bytes);
  void half_close();

  /// The next message, which must give its length. Its status is 0 if it is a request, or if the
  /// connection ends first.
  HttpReply read_message(bool has_body = true);
  /// The input up to and including `last`, unparsed. Throws if the connection ends first.
  std::string read_through(char last);
  bool has_input();
  /// Waits for the end; false if there is more to read, or if it is a reset.
  bool ends_cleanly();

 private:
  long receive();

  Descriptor socket_;
  std::string input_;
};

/// A whole HTTP/1.1 request; `header_lines` end in CRLF.
std::string request_text(std::string_view method, std::string_view target,
                         std::string_view header_lines = {});

}  // namespace firn::test
