#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "server/http/buffer.hpp"
#include "server/http/request_parser.hpp"
#include "server/http/service.hpp"
#include "server/http/traffic.hpp"

namespace firn::server {

/// What the sessions of one event loop share.
struct SessionContext {
  Service* service = nullptr;
  Traffic* traffic = nullptr;
  /// The Date header's line.
  std::string date_line;
  /// The server is stopping: each connection ends with the last request that it has sent.
  bool draining = false;

  void refresh_date();
};

/// HTTP/1.1 without I/O: bytes in, bytes out, replies in the order of the requests. A connection
/// borrows one only while it has something in hand, so that an idle one holds no buffers.
class Session final : public Client {
 public:
  /// What comes next once the output is sent.
  enum class Need {
    request,  ///< Nothing is in hand.
    rest,     ///< The rest of a request.
    answer,   ///< The service has a request; `on_answer` will be called.
    turn,     ///< Another advance(), after other connections have had theirs.
    close,
    linger,  ///< A close, after the client has stopped sending: a reset could destroy the reply.
  };

  explicit Session(SessionContext& context) : context_(context) {}
  virtual ~Session() = default;

  /// Where to read to, and how much was read.
  std::span<char> input_room();
  void received(std::span<const char> bytes) { input_.commit(bytes.data() + bytes.size()); }

  /// Answers the requests in hand until one has to wait or enough output has piled up.
  void advance();
  /// Refuses the connection itself.
  void abandon(const Problem& problem);
  /// Ready for another connection.
  void reset();

  Need need() const { return need_; }
  Buffer& output() { return output_; }
  /// Changes with each request that is read.
  std::uint64_t requests() const { return requests_; }

  void reply(Route route, std::string_view header_lines, std::string_view body) override;
  void refuse(Route route, const Problem& problem) override;

  /// Called when an answer comes after advance() has returned.
  std::function<void()> on_answer;

 private:
  void dispatch();
  void write(Route route, HttpStatus status, std::string_view header_lines, std::string_view body);

  SessionContext& context_;
  RequestParser parser_;
  Buffer input_;
  Buffer output_;
  Need need_ = Need::request;
  std::uint64_t requests_ = 0;
  bool dispatching_ = false;
  bool abandoned_ = false;
};

}  // namespace firn::server
