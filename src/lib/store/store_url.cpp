#include "lib/store/store_url.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <firn/options.hpp>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view jdbc_prefix = "jdbc:";

bool is_jdbc(std::string_view url) {
  return to_lower(url.substr(0, jdbc_prefix.size())) == jdbc_prefix;
}

Result<void> decode_into(std::string& target, std::string_view text) {
  auto decoded = percent_decode(text);
  if (!decoded || decoded->find('\0') != nowhere) {
    return invalid("a '%' must start an escape such as %25, and no part may hold a NUL");
  }
  target = std::move(*decoded);
  return {};
}

// Cuts `text` at the first separator and gives what followed it.
std::string_view cut_at(std::string_view& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == nowhere) return {};
  const std::string_view after = text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

// Where the value of the first parameter that holds a password starts.
std::size_t find_password_value(std::string_view text) {
  const std::string lower = to_lower(text);
  std::size_t first = nowhere;
  for (const std::string_view key :
       {"password=", "passwd=", "pwd=", "password1=", "password2=", "password3="}) {
    if (const std::size_t at = lower.find(key); at != nowhere) {
      first = std::min(first, at + key.size());
    }
  }
  return first;
}

Result<void> parse_parameters(StoreUrl& url, std::string_view query) {
  const std::size_t password = find_password_value(query);
  for (std::string_view name : split(query, '&')) {
    if (name.empty()) continue;
    // An error that named this parameter could show the rest of a password.
    if (name.find('=') == nowhere && password != nowhere && name.data() > query.data() + password) {
      return invalid("a parameter has no value; write an '&' in a password as %26");
    }
    const std::string_view value = cut_at(name, '=');
    FIRN_TRY(decode_into(url.parameters[std::string(name)], value));
  }
  return {};
}

Result<void> parse_hosts(StoreUrl& url, std::string_view hosts) {
  if (to_lower(hosts).starts_with("%2f")) {
    const std::string_view port = cut_at(hosts, ':');
    FIRN_TRY(decode_into(url.parameters["host"], hosts));
    if (!port.empty()) url.parameters["port"] = port;
    hosts = {};
  }
  if (hosts.empty() && (url.parameters.contains("host") || url.parameters.contains("socket") ||
                        url.parameters.contains("unix_socket"))) {
    hosts = "localhost";
  }
  for (const std::string_view piece : split(hosts, ',')) {
    auto endpoint = FIRN_TRY(Endpoint::parse(piece));
    url.endpoints.push_back(std::move(endpoint));
  }
  return {};
}

Result<StoreUrl> parse_url(std::string_view text) {
  StoreUrl url{.scheme = scheme_of(text), .jdbc = is_jdbc(text)};
  const std::size_t slashes = text.find(url.jdbc ? "://" : ":");
  if (slashes == nowhere || !text.substr(slashes).starts_with("://")) {
    return invalid("it lacks '://'");
  }
  text.remove_prefix(slashes + 3);

  // The last '@' ends the password, so that one typed without escapes is never taken for a host.
  // JDBC's users and passwords are parameters, where an '@' needs no escape.
  const std::size_t at = text.substr(0, url.jdbc ? text.find('?') : nowhere).rfind('@');
  if (at != nowhere) {
    std::string_view user = text.substr(0, at);
    if (to_lower(user).find("password=") != nowhere || user.find("?user=") != nowhere ||
        user.find("&user=") != nowhere) {
      return invalid("write an '@' in it as %40");
    }
    const std::string_view password = cut_at(user, ':');
    FIRN_TRY(decode_into(url.user, user));
    FIRN_TRY(decode_into(url.password, password));
    text.remove_prefix(at + 1);
  }
  const std::string_view query = cut_at(text, '?');
  std::string_view path = cut_at(text, '/');
  while (path.starts_with('/')) path.remove_prefix(1);
  while (path.ends_with('/')) path.remove_suffix(1);
  FIRN_TRY(decode_into(url.path, path));
  FIRN_TRY(parse_parameters(url, query));
  FIRN_TRY(parse_hosts(url, text));
  return url;
}

}  // namespace

Result<Endpoint> Endpoint::parse(std::string_view text) {
  text = trim(text);
  const bool bracketed = text.starts_with('[');
  const std::size_t host_end = bracketed ? text.find(']') : std::min(text.find(':'), text.size());
  if (host_end == nowhere) return invalid("an IPv6 address lacks its ']'");
  const std::string_view host = bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end);
  const std::string_view rest = text.substr(host_end + (bracketed ? 1 : 0));

  const auto allowed = [&](char c) {
    return is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_' ||
           (bracketed && c == ':');
  };
  if (host.empty() || !std::all_of(host.begin(), host.end(), allowed)) {
    return invalid("a host is missing or malformed");
  }
  Endpoint endpoint{std::string(host)};
  if (rest.empty()) return endpoint;
  const std::uint64_t port = rest[0] == ':' ? parse_unsigned(rest.substr(1)).value_or(0) : 0;
  if (port < 1 || port > 65535) return invalid("a port must be a number from 1 to 65535");
  endpoint.port = static_cast<std::uint16_t>(port);
  return endpoint;
}

std::string Endpoint::to_string() const {
  if (is_unix_socket()) return host;
  const std::string name = host.find(':') == nowhere ? host : '[' + host + ']';
  return port == 0 ? name : fmt::format("{}:{}", name, port);
}

Result<StoreUrl> StoreUrl::parse(std::string_view url) {
  auto parsed = parse_url(url);
  if (!parsed) return parsed.error().with_context("the URL " + quote(redact_url(url)));
  return parsed;
}

std::string scheme_of(std::string_view url) {
  if (is_jdbc(url)) url.remove_prefix(jdbc_prefix.size());
  return to_lower(url.substr(0, url.find_first_of(":+")));
}

bool holds_password(std::string_view text) {
  if (find_password_value(text) < text.size()) return true;
  const std::size_t slashes = text.find("://");
  if (slashes != nowhere) text.remove_prefix(slashes + 3);
  const std::size_t colon = text.find(':');
  const std::size_t at = text.rfind('@');
  if (colon == nowhere || at == nowhere || at <= colon + 1) return false;
  // After a scheme a password may hold a '/'. Without one, the text is then a path or a pattern.
  return slashes == nowhere ? text.find_first_of("/({") > at : text.find('/') > colon;
}

Error misplaced_password() {
  return invalid(
      "it seems to be a URL with a password, which does not belong there: give a store's URL with "
      "--store, or the setting store");
}

std::string redact_url(std::string_view url) {
  if (is_embedded(url) && !holds_password(url.substr(url.find(':') + 1))) return std::string(url);
  // A password follows the user's name up to the last '@', or follows "password=". Either may hold
  // what marks the other, so both are found in the whole URL. Where "password=" ends is not known.
  const std::size_t key = find_password_value(url);
  const std::size_t shown = std::min(key, url.size());
  const std::size_t slashes = url.find("://");
  const std::size_t colon = url.find(':', slashes == nowhere ? 0 : slashes + 3);
  std::size_t end = url.rfind('@');
  if (end == nowhere && colon != nowhere && slashes != nowhere && url[slashes + 3] != '[') {
    // With the host left out, a password stands where a port should.
    const std::size_t port_end = std::min(url.find_first_of(",/?", colon), url.size());
    if (!parse_unsigned(url.substr(colon + 1, port_end - colon - 1))) end = url.size();
  }

  std::string text;
  if (end != nowhere && colon < std::min(end, shown)) {
    text = fmt::format("{}:***{}", url.substr(0, colon),
                       url.substr(0, shown).substr(std::min(end, shown)));
  } else {
    text = url.substr(0, shown);
  }
  return key == nowhere ? text : text + "***";
}

}  // namespace firn
