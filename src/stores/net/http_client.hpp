// For the stores that speak HTTP. It is all in this header, so that the core needs no libcurl.
#pragma once

#include <curl/curl.h>
#include <fcntl.h>

#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "lib/text/strings.hpp"
#include "stores/net/network_config.hpp"
#include "stores/net/waiting.hpp"

namespace firn {
namespace curl_glue {

inline constexpr std::size_t max_reply_size = std::size_t{256} << 20;

using StringList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

inline StringList string_list(const std::vector<std::string>& lines) {
  StringList list(nullptr, curl_slist_free_all);
  for (const auto& line : lines) {
    curl_slist* const head = curl_slist_append(list.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (!list) list.reset(head);
  }
  return list;
}

inline std::size_t append_to_string(char* bytes, std::size_t, std::size_t count,
                                    void* target) noexcept {
  auto& text = *static_cast<std::string*>(target);
  if (text.size() + count > max_reply_size) return 0;
  try {
    text.append(bytes, count);
  } catch (const std::bad_alloc&) {
    return 0;
  }
  return count;
}

// When a kept connection dies without a reply, libcurl sends the request again on a new one. A
// swap that had been applied would then be reported as lost (I4).
inline int allow_one_send(void* sends, char*, char*, int, int) {
  return ++*static_cast<int*>(sends) == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

inline int close_on_exec(void*, curl_socket_t socket, curlsocktype) {
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return CURL_SOCKOPT_OK;
}

inline std::optional<std::chrono::sys_seconds> date_in(std::string_view headers) {
  for (const auto line : split(headers, '\n')) {
    if (to_lower(line.substr(0, 5)) != "date:") continue;
    const std::time_t seconds = curl_getdate(std::string(trim(line.substr(5))).c_str(), nullptr);
    if (seconds >= 0) return std::chrono::sys_seconds(std::chrono::seconds(seconds));
  }
  return std::nullopt;
}

inline Error transfer_failure(CURLcode code, std::string_view detail) {
  std::string message = printable(detail.empty() ? curl_easy_strerror(code) : detail);
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return no_answer();
    case CURLE_ABORTED_BY_CALLBACK:
      return passing_failure("the connection was lost");
    case CURLE_COULDNT_CONNECT:
      return passing_failure("cannot connect");
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
      return lasting_failure(std::move(message));
    default:
      if (mentions(detail, {"certificate", "unknown ca", "private key", "wrong version number"})) {
        return lasting_failure(std::move(message));
      }
      return passing_failure(std::move(message));
  }
}

}  // namespace curl_glue

struct StoreHttpRequest {
  const char* method = "GET";
  std::string path;
  /// Whole lines, without their endings.
  std::vector<std::string> headers;
  std::string body;
};

struct StoreHttpReply {
  long status = 0;
  std::string body;
  std::optional<std::chrono::sys_seconds> date;
  /// Zero without the header.
  std::chrono::seconds retry_after{};
};

/// Sends requests to one address of one endpoint, over a connection that it keeps open.
class StoreHttpClient {
 public:
  StoreHttpClient(const NetworkConfig& config, const Endpoint& endpoint,
                  const std::string& address);
  ~StoreHttpClient() {
    const SigpipeShield shield;
    curl_.reset();
  }
  StoreHttpClient(const StoreHttpClient&) = delete;
  StoreHttpClient& operator=(const StoreHttpClient&) = delete;

  /// Sends the request at most once.
  Result<StoreHttpReply> send(StoreHttpRequest request, Deadline deadline);
  /// False if the latest request certainly did not leave.
  bool may_have_sent() const { return sends_ > 0; }

 private:
  std::string base_url_;
  curl_glue::StringList route_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> detail_{};
  int sends_ = 0;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{nullptr, curl_easy_cleanup};
};

inline StoreHttpClient::StoreHttpClient(const NetworkConfig& config, const Endpoint& endpoint,
                                        const std::string& address) {
  static std::once_flag once;
  std::call_once(once, [] { curl_global_init(CURL_GLOBAL_DEFAULT); });
  curl_.reset(curl_easy_init());
  CURL* const curl = curl_.get();
  if (curl == nullptr) throw std::bad_alloc();

  base_url_ = (config.tls ? "https://" : "http://") + endpoint.to_string();
  // libcurl's own resolver can hold a call past its deadline.
  route_ = curl_glue::string_list({"::" + Endpoint{address, endpoint.port}.to_string()});
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, route_.get());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail_.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, curl_glue::append_to_string);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, curl_glue::append_to_string);
  curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, curl_glue::close_on_exec);
  curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, curl_glue::allow_one_send);
  curl_easy_setopt(curl, CURLOPT_PREREQDATA, &sends_);
  if (config.tls) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, config.ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  if (!config.cert_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_SSLCERT, config.cert_file.c_str());
    curl_easy_setopt(curl, CURLOPT_SSLKEY, config.key_file.c_str());
    // Or an encrypted key would make OpenSSL ask at the terminal.
    curl_easy_setopt(curl, CURLOPT_KEYPASSWD, "none");
  }
}

inline Result<StoreHttpReply> StoreHttpClient::send(StoreHttpRequest request, Deadline deadline) {
  sends_ = 0;
  const long timeout = time_until(deadline).count();
  if (timeout == 0) return no_answer();  // To libcurl, 0 is no limit.

  request.headers.emplace_back("Expect:");
  const curl_glue::StringList headers = curl_glue::string_list(request.headers);
  StoreHttpReply reply;
  std::string reply_headers;
  CURL* const curl = curl_.get();
  if (request.body.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  } else {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method);
  curl_easy_setopt(curl, CURLOPT_URL, (base_url_ + request.path).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply_headers);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout);

  const SigpipeShield shield;
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return curl_glue::transfer_failure(code, detail_.data());
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_off_t retry_after = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  reply.retry_after = std::chrono::seconds(retry_after);
  reply.date = curl_glue::date_in(reply_headers);
  return reply;
}

}  // namespace firn
