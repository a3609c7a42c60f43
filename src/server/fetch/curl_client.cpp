#include <curl/curl.h>

#include <memory>

#include "server/fetch/fetch.hpp"

namespace firn::server {
namespace {

constexpr std::size_t largest_body = 16 << 20;

[[maybe_unused]] const CURLcode curl_started = curl_global_init(CURL_GLOBAL_DEFAULT);

/// Empty if the URL is malformed.
std::string url_part(const std::string& url, CURLUPart part) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), part, &text, 0) != CURLUE_OK) {
    return {};
  }
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

bool has_http_scheme(const std::string& url) {
  const std::string scheme = url_part(url, CURLUPART_SCHEME);
  return scheme == "http" || scheme == "https";
}

bool names_loopback(const std::string& url) {
  const std::string host = url_part(url, CURLUPART_HOST);
  return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

std::size_t keep_body(char* bytes, std::size_t size, std::size_t count, void* target) {
  std::string& body = *static_cast<std::string*>(target);
  body.append(bytes, size * count);
  return body.size() > largest_body ? 0 : size * count;
}

Result<FetchReply> fetch_with_curl(const FetchRequest& request) {
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> json_headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* const curl = owner.get();
  FetchReply reply;
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "firn");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  if (!request.use_proxy || names_loopback(request.url)) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (request.json_body) {
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, json_headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.json_body->c_str());
  }
  if (!request.bearer_token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
  }
  if (!request.unix_socket.empty()) {
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, request.unix_socket.c_str());
  }
  if (!request.ca_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, request.ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }

  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return Error(ErrorCode::internal, curl_easy_strerror(code));
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  return reply;
}

constexpr FetchFunctions functions{fetch_with_curl, has_http_scheme};

}  // namespace
}  // namespace firn::server

FIRN_MODULE(firn::server::functions);
