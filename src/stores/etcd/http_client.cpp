#include "stores/etcd/http_client.hpp"

#include <curl/curl.h>
#include <fcntl.h>

#include <array>
#include <mutex>
#include <new>

#include "lib/text/strings.hpp"
#include "stores/net/waiting.hpp"

namespace firn::etcd {
namespace {

constexpr std::size_t max_reply_size = std::size_t{256} << 20;

using StringList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

StringList string_list(const std::vector<std::string>& lines) {
  StringList list(nullptr, curl_slist_free_all);
  for (const auto& line : lines) {
    curl_slist* const head = curl_slist_append(list.get(), line.c_str());
    if (head == nullptr) throw std::bad_alloc();
    if (!list) list.reset(head);
  }
  return list;
}

std::size_t append_to_string(char* bytes, std::size_t, std::size_t count, void* target) noexcept {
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
int allow_one_send(void* sends, char*, char*, int, int) {
  return ++*static_cast<int*>(sends) == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

int close_on_exec(void*, curl_socket_t socket, curlsocktype) {
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return CURL_SOCKOPT_OK;
}

std::optional<std::chrono::sys_seconds> date_in(std::string_view headers) {
  for (const auto line : split(headers, '\n')) {
    if (to_lower(line.substr(0, 5)) != "date:") continue;
    const std::time_t seconds = curl_getdate(std::string(trim(line.substr(5))).c_str(), nullptr);
    if (seconds >= 0) return std::chrono::sys_seconds(std::chrono::seconds(seconds));
  }
  return std::nullopt;
}

Error transfer_failure(CURLcode code, std::string_view detail) {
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

}  // namespace

struct HttpClient::State {
  std::string base_url;
  StringList route{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> detail{};
  int sends = 0;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{nullptr, curl_easy_cleanup};
};

HttpClient::HttpClient(const NetworkConfig& config, const Endpoint& endpoint,
                       const std::string& address)
    : state_(std::make_unique<State>()) {
  static std::once_flag once;
  std::call_once(once, [] { curl_global_init(CURL_GLOBAL_DEFAULT); });
  state_->curl.reset(curl_easy_init());
  CURL* const curl = state_->curl.get();
  if (curl == nullptr) throw std::bad_alloc();

  state_->base_url = (config.tls ? "https://" : "http://") + endpoint.to_string();
  // libcurl's own resolver can hold a call past its deadline.
  state_->route = string_list({"::" + Endpoint{address, endpoint.port}.to_string()});
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, state_->route.get());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, state_->detail.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_string);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, append_to_string);
  curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, close_on_exec);
  curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, allow_one_send);
  curl_easy_setopt(curl, CURLOPT_PREREQDATA, &state_->sends);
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

HttpClient::~HttpClient() {
  const SigpipeShield shield;
  state_->curl.reset();
}

bool HttpClient::may_have_sent() const { return state_->sends > 0; }

Result<HttpReply> HttpClient::post(std::string_view path, const std::string& body,
                                   const std::string& token, Deadline deadline) {
  state_->sends = 0;
  const long timeout = time_until(deadline).count();
  if (timeout == 0) return no_answer();  // To libcurl, 0 is no limit.

  // A member that is cut off from its leader then says so at once.
  std::vector<std::string> lines{"Grpc-Metadata-Hasleader: true", "Content-Type: application/json",
                                 "Expect:"};
  if (!token.empty()) lines.push_back("Authorization: " + token);
  const StringList headers = string_list(lines);
  HttpReply reply;
  std::string reply_headers;
  CURL* const curl = state_->curl.get();
  curl_easy_setopt(curl, CURLOPT_URL, (state_->base_url + std::string(path)).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply_headers);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout);

  const SigpipeShield shield;
  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return transfer_failure(code, state_->detail.data());
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  reply.date = date_in(reply_headers);
  return reply;
}

}  // namespace firn::etcd
