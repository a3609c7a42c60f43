#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>

#include <firn/result.hpp>

#include "lib/platform/descriptor.hpp"

namespace firn::server {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  /// The setting `listen`: "HOST:PORT", "[V6]:PORT", "unix:PATH", or ":PORT" for every
  /// address of both IP versions.
  static Result<SocketAddress> parse(std::string_view text);
  /// A socket file, or an abstract socket if `path` starts with '@'.
  static Result<SocketAddress> local(std::string_view path);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  int family() const { return storage.ss_family; }
  /// Whether only this host can reach it.
  bool is_loopback() const;
  /// In the form that parse() takes.
  std::string to_string() const;
};

/// A listening socket that does not block. It removes its socket file when it closes.
class Listener {
 public:
  /// A failure has a retry_after, since the address may yet come free or appear.
  static Result<Listener> open(const SocketAddress& address);

  Listener(Listener&& other) noexcept = default;
  ~Listener() { close(); }

  int descriptor() const { return socket_.get(); }
  /// As bound, with the port that the system chose.
  const SocketAddress& address() const { return address_; }
  void close();

 private:
  Listener(Descriptor socket, const SocketAddress& address)
      : socket_(std::move(socket)), address_(address) {}

  Descriptor socket_;
  SocketAddress address_;
};

}  // namespace firn::server
