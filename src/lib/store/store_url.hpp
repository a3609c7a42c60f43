#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <firn/result.hpp>

namespace firn {

struct Endpoint {
  std::string host;        ///< An IPv6 address comes without its brackets.
  std::uint16_t port = 0;  ///< 0 if the URL gives none.

  static Result<Endpoint> parse(std::string_view text);
  friend bool operator==(const Endpoint&, const Endpoint&) = default;

  bool is_unix_socket() const { return host.starts_with('/'); }
  /// "host:port", "[::1]:port", or a socket's path
  std::string to_string() const;
};

/// scheme://[user[:password]@]host[:port][,host[:port]…][/path][?name=value&…], percent-decoded.
/// A Unix socket's path in the host's place becomes the parameter `host`. The host may be left out
/// where a parameter names it, and is then "localhost".
struct StoreUrl {
  std::string scheme;
  std::string user;
  std::string password;
  std::vector<Endpoint> endpoints;
  std::string path;  ///< Without slashes at either end.
  std::map<std::string, std::string> parameters;
  bool jdbc = false;  ///< It began with "jdbc:".

  /// Its errors never repeat the password.
  static Result<StoreUrl> parse(std::string_view url);
  friend bool operator==(const StoreUrl&, const StoreUrl&) = default;
};

/// What comes before the first colon, in lower case. A database's URL is known by its database:
/// "jdbc:mysql:replication://…" and "mysql+pymysql://…" both give "mysql".
std::string scheme_of(std::string_view url);

/// Whether `text`, which may be anything, seems to be a URL or connection string with a password.
bool holds_password(std::string_view text);
/// For such a text where no URL belongs, which any other error would repeat.
Error misplaced_password();

/// Whether the store is a file on this host.
bool is_embedded(std::string_view url);

}  // namespace firn
