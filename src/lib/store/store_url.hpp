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

  /// "host:port" or "[::1]:port"
  std::string to_string() const;
};

/// scheme://[user[:password]@]host[:port][,host[:port]…][/path][?name=value&…], percent-decoded.
struct StoreUrl {
  std::string scheme;
  std::string user;
  std::string password;
  std::vector<Endpoint> endpoints;
  std::string path;  ///< Without slashes at either end.
  std::map<std::string, std::string> parameters;

  /// Its errors never repeat the password.
  static Result<StoreUrl> parse(std::string_view url);
};

/// What comes before the first colon, in lower case.
std::string scheme_of(std::string_view url);

/// Whether the store is a file on this host.
bool is_embedded(std::string_view url);

}  // namespace firn
