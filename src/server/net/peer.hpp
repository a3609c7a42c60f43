#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace firn::server {

/// The other end of a connection. Few requests need it, so it is looked up at the first that does.
class Peer {
 public:
  explicit Peer(int socket) : socket_(socket) {}

  /// Of its IP address, without the port. All on a Unix socket have the same.
  std::uint64_t hash() {
    if (!hash_) hash_ = look_up();
    return *hash_;
  }

 private:
  std::uint64_t look_up() const {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    ::getpeername(socket_, reinterpret_cast<sockaddr*>(&address), &size);
    if (address.ss_family == AF_INET)
      return reinterpret_cast<sockaddr_in*>(&address)->sin_addr.s_addr;
    if (address.ss_family != AF_INET6) return 0;
    const in6_addr& host = reinterpret_cast<sockaddr_in6*>(&address)->sin6_addr;
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&host), sizeof host});
  }

  int socket_;
  std::optional<std::uint64_t> hash_;
};

}  // namespace firn::server
