#include "server/node/webhook.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <memory>
#include <optional>
#include <thread>

#include "lib/driver/backoff.hpp"
#include "lib/text/strings.hpp"

namespace firn::server {
namespace {

constexpr std::size_t max_queued_posts = 64;
constexpr int post_attempts = 4;
constexpr long post_timeout_ms = 5000;
constexpr std::chrono::milliseconds first_post_pause{500};
constexpr std::chrono::seconds longest_post_pause{4};

struct PostFailure {
  std::string reason;
  bool may_pass = true;
};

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

std::size_t ignore_body(char*, std::size_t size, std::size_t count, void*) { return size * count; }

std::optional<PostFailure> post_json(const std::string& url, const std::string& json) {
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> lines(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* curl = owner.get();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, post_timeout_ms);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "firn");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, ignore_body);
  // The usual proxy variables apply, but a proxy's loopback is not this host's.
  const std::string host = url_part(url, CURLUPART_HOST);
  if (host == "localhost" || host == "127.0.0.1" || host == "[::1]") {
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
  }

  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
    return PostFailure{curl_easy_strerror(code)};
  }
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2) return std::nullopt;
  return PostFailure{fmt::format("it answered {}", status),
                     status >= 500 || status == 408 || status == 429};
}

}  // namespace

Result<void> Webhook::check_url(const std::string& url) {
  const std::string scheme = url_part(url, CURLUPART_SCHEME);
  if (scheme == "http" || scheme == "https") return {};
  return invalid("alarm_webhook must be a URL that starts with http:// or https://");
}

Webhook::Webhook(std::string url, EventHandler log)
    : url_(std::move(url)), log_(std::move(log)), sender_(1, max_queued_posts) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
}

void Webhook::send(std::string json) {
  if (!sender_.submit([this, body = std::move(json)] { deliver(body); })) {
    give_up("too many are waiting");
  }
}

void Webhook::deliver(const std::string& json) {
  for (int attempt = 1;; ++attempt) {
    const auto failure = post_json(url_, json);
    if (!failure) return;
    if (!failure->may_pass || attempt == post_attempts) return give_up(failure->reason);
    std::this_thread::sleep_for(backoff(attempt, first_post_pause, longest_post_pause, 0));
  }
}

void Webhook::give_up(const std::string& reason) {
  ++failures_;
  log_({Severity::warning, fmt::format("an alarm did not reach alarm_webhook: {}", reason)});
}

}  // namespace firn::server
