#include "server/net/listener.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <memory>

#include "lib/platform/system.hpp"
#include "lib/text/strings.hpp"
#include "server/limits.hpp"

namespace firn::server {
namespace {

constexpr std::size_t path_offset = offsetof(sockaddr_un, sun_path);

template <typename Kind>
const Kind& address_as(const SocketAddress& address) {
  return *reinterpret_cast<const Kind*>(&address.storage);
}

/// Null unless the address names a file.
const char* socket_file(const SocketAddress& address) {
  const char* path = address_as<sockaddr_un>(address).sun_path;
  return address.family() == AF_UNIX && *path != '\0' ? path : nullptr;
}

Result<SocketAddress> resolve(const std::string& host, const std::string& port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found)) {
    return invalid(fmt::format("listen: cannot resolve {}: {}", quote(host), gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  // Of a name with both kinds of address, such as localhost, every client can reach the IPv4 one.
  const addrinfo* chosen = found;
  while (chosen && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (!chosen) chosen = found;

  SocketAddress address;
  address.size = chosen->ai_addrlen;
  std::memcpy(&address.storage, chosen->ai_addr, address.size);
  return address;
}

/// A server that was killed leaves its socket file behind. Nothing else is ever removed.
void remove_dead_socket_file(const SocketAddress& address) {
  const char* path = socket_file(address);
  struct stat file{};
  if (!path || lstat(path, &file) != 0 || !S_ISSOCK(file.st_mode)) return;
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (connect(probe.get(), address.get(), address.size) != 0 && errno == ECONNREFUSED) unlink(path);
}

/// Accepted sockets inherit these, which saves system calls for each.
void set_tcp_options(int socket) {
  const auto set = [socket](int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
  };
  // Not SO_REUSEPORT: a second server on this port must fail, not take half the clients.
  set(SOL_SOCKET, SO_REUSEADDR, 1);
  set(IPPROTO_IPV6, IPV6_V6ONLY, 0);
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  // Else the kernel would queue megabytes for a client that does not read.
  set(IPPROTO_TCP, TCP_NOTSENT_LOWAT, 2 * limits::unread_output_bytes);
}

Error listen_failure(const SocketAddress& address, int error) {
  return invalid(fmt::format("cannot listen on {}: {}; {}", printable(address.to_string()),
                             describe_errno(error),
                             error == EADDRINUSE
                                 ? "stop what is using it, or choose another with --listen"
                                 : "choose another address with --listen"))
      .with_retry_after(std::chrono::seconds(2));
}

/// IPv6's wildcard takes IPv4 clients too, but a kernel may be built or booted without IPv6.
std::string every_address() {
  return Descriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)) ? "::" : "0.0.0.0";
}

}  // namespace

Result<SocketAddress> SocketAddress::parse(std::string_view text) {
  if (text.starts_with("unix:")) return local(text.substr(5));

  const std::size_t colon = text.rfind(':');
  const auto port =
      colon == std::string_view::npos ? std::nullopt : parse_unsigned(text.substr(colon + 1));
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.size() > 2 && host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (!port || *port > 65535 ||
      (!bracketed && host.find_first_of(":/[]") != std::string_view::npos)) {
    return invalid(fmt::format(
        "listen: {} is not an address; write it like 127.0.0.1:8080, [::1]:8080 or unix:PATH",
        quote(text)));
  }
  return resolve(host.empty() ? every_address() : std::string(host), std::to_string(*port));
}

Result<SocketAddress> SocketAddress::local(std::string_view path) {
  sockaddr_un name{};
  if (path.empty() || path.size() >= sizeof name.sun_path) {
    return invalid(fmt::format("a socket's path must have 1 to {} bytes, and {} has {}",
                               sizeof name.sun_path - 1, quote(path), path.size()));
  }
  name.sun_family = AF_UNIX;
  std::copy(path.begin(), path.end(), name.sun_path);
  if (path.starts_with('@')) name.sun_path[0] = '\0';

  SocketAddress address;
  std::memcpy(&address.storage, &name, sizeof name);
  address.size = static_cast<socklen_t>(path_offset + path.size());
  return address;
}

bool SocketAddress::is_loopback() const {
  constexpr unsigned loopback_network = 127;
  if (family() == AF_INET) {
    return ntohl(address_as<sockaddr_in>(*this).sin_addr.s_addr) >> 24 == loopback_network;
  }
  if (family() != AF_INET6) return true;
  const in6_addr& host = address_as<sockaddr_in6>(*this).sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&host) ||
         (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == loopback_network);
}

std::string SocketAddress::to_string() const {
  if (family() == AF_UNIX) {
    const char* path = address_as<sockaddr_un>(*this).sun_path;
    return *path != '\0' ? fmt::format("unix:{}", path) : fmt::format("unix:@{}", path + 1);
  }
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return family() == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                              : fmt::format("{}:{}", host.data(), port.data());
}

Result<Listener> Listener::open(const SocketAddress& address) {
  Descriptor socket(::socket(address.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return listen_failure(address, errno);
  if (address.family() == AF_UNIX) {
    remove_dead_socket_file(address);
  } else {
    set_tcp_options(socket.get());
  }

  constexpr int backlog = 65535;  // The kernel lowers it to net.core.somaxconn.
  SocketAddress bound;
  if (bind(socket.get(), address.get(), address.size) != 0 || listen(socket.get(), backlog) != 0 ||
      getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound.storage), &bound.size) != 0) {
    return listen_failure(address, errno);
  }
  return Listener(std::move(socket), bound);
}

void Listener::close() {
  if (!socket_) return;
  if (const char* path = socket_file(address_)) unlink(path);
  socket_ = Descriptor();
}

}  // namespace firn::server
