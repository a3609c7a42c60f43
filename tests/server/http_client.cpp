#include "server/http_client.hpp"

#include <curl/curl.h>

#include <charconv>
#include <stdexcept>
#include <string_view>

#include "lib/text/strings.hpp"

namespace firn::test {
namespace {

std::size_t take_body(char* data, std::size_t size, std::size_t count, void* reply) {
  static_cast<HttpReply*>(reply)->body.append(data, size * count);
  return size * count;
}

std::size_t take_header(char* data, std::size_t size, std::size_t count, void* reply) {
  static_cast<HttpReply*>(reply)->add_header({data, size * count});
  return size * count;
}

}  // namespace

void HttpReply::add_header(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return;
  headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
}

std::string HttpReply::header(const std::string& lower_case_name) const {
  const auto found = headers.find(lower_case_name);
  return found == headers.end() ? std::string() : found->second;
}

std::vector<std::uint64_t> HttpReply::ids() const {
  std::vector<std::uint64_t> numbers;
  if (status != 200) return numbers;
  const std::string_view text = std::string_view(body).substr(0, body.find("\"idNumeric\""));
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    at = is_digit(*at) ? std::from_chars(at, end, numbers.emplace_back()).ptr : at + 1;
  }
  return numbers;
}

struct HttpClient::State {
  std::string address;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{curl_easy_init(), curl_easy_cleanup};
  long connections = 0;
};

HttpClient::HttpClient(std::string address) {
  static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialized != CURLE_OK) throw std::runtime_error(curl_easy_strerror(initialized));
  state_ = std::make_unique<State>();
  state_->address = std::move(address);
}

HttpClient::HttpClient(HttpClient&& other) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&& other) noexcept = default;
HttpClient::~HttpClient() = default;

HttpReply HttpClient::send(const HttpRequest& request) {
  CURL* curl = state_->curl.get();
  curl_easy_reset(curl);  // Keeps the connection.

  const std::string& address = state_->address;
  const bool local = address.starts_with("unix:");
  if (local) curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, address.c_str() + 5);
  curl_easy_setopt(curl, CURLOPT_URL, ("http://" + (local ? "localhost" : address)).c_str());
  curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, request.target.c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "HEAD") curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  if (request.method == "POST" || !request.body.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
  }

  curl_slist* lines = nullptr;
  for (const std::string& line : request.headers) lines = curl_slist_append(lines, line.c_str());
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> owner(lines,
                                                                          curl_slist_free_all);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);

  HttpReply reply;
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply);
  const CURLcode code = curl_easy_perform(curl);

  long number = 0;
  curl_easy_getinfo(curl, CURLINFO_NUM_CONNECTS, &number);
  state_->connections += number;
  if (code != CURLE_OK) return {.body = curl_easy_strerror(code)};
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &number);
  reply.status = static_cast<int>(number);
  return reply;
}

HttpReply HttpClient::get(const std::string& target, const std::vector<std::string>& headers) {
  return send({.target = target, .headers = headers});
}

HttpReply HttpClient::post(const std::string& target, const std::vector<std::string>& headers) {
  return send({.method = "POST", .target = target, .headers = headers});
}

double HttpClient::metric(const std::string& series) {
  const std::string text = get("/metrics").body;
  const std::size_t at = text.find('\n' + series + ' ');
  return at == std::string::npos ? -1 : std::stod(text.substr(at + series.size() + 2));
}

long HttpClient::connections() const { return state_->connections; }

}  // namespace firn::test
