// The HTTP client of the webhook and of `firn doctor`. It is a module, because libcurl brings some
// thirty libraries, and loading those takes longer than all else that `firn next` does.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <firn/result.hpp>

#include "lib/modules/module.hpp"
#include "lib/platform/try.hpp"

namespace firn::server {

struct FetchRequest {
  std::string url;
  /// With one, the request is a POST.
  std::optional<std::string> json_body;
  std::string bearer_token;
  /// Connects here, and not to the URL's host.
  std::string unix_socket;
  /// The authority to trust in place of the system's.
  std::string ca_file;
  std::chrono::milliseconds timeout{5000};
  /// Whether the usual proxy variables apply. They never do to this host's loopback.
  bool use_proxy = false;
};

struct FetchReply {
  long status = 0;
  std::string body;
};

struct FetchFunctions {
  Result<FetchReply> (*fetch)(const FetchRequest& request);
  bool (*is_http_url)(const std::string& url);
};

inline Result<const FetchFunctions*> load_fetch_module() {
  const auto loaded = load_module("fetch");
  if (loaded) return static_cast<const FetchFunctions*>(*loaded);
  return loaded.error().with_context(
      "cannot load the HTTP client, which needs the packages firn and libcurl4");
}

/// Any status is a reply; a body over 16 MiB is not. Errors repeat nothing of the request.
inline Result<FetchReply> fetch(const FetchRequest& request) {
  const FetchFunctions* const client = FIRN_TRY(load_fetch_module());
  return client->fetch(request);
}

/// Whether it is a well-formed http:// or https:// URL.
inline Result<bool> is_http_url(const std::string& url) {
  const FetchFunctions* const client = FIRN_TRY(load_fetch_module());
  return client->is_http_url(url);
}

}  // namespace firn::server
