#include "stores/kubernetes/cluster_config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::kubernetes {
namespace {

constexpr std::string_view url_start = "kubernetes://";
constexpr const char* pods_service_account = "/var/run/secrets/kubernetes.io/serviceaccount";

bool names_no_host(std::string_view url) {
  if (!to_lower(url).starts_with(url_start)) return false;
  url.remove_prefix(url_start.size());
  return url.empty() || url.front() == '/' || url.front() == '?';
}

Result<std::string> pods_api_server() {
  const std::string host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    return invalid(
        "the store's URL names no API server, and this is no pod, since KUBERNETES_SERVICE_HOST or "
        "KUBERNETES_SERVICE_PORT is not set: write kubernetes://HOST:PORT/NAMESPACE");
  }
  return Endpoint{host}.to_string() + ":" + port;
}

Result<std::string> read_account_file(const std::string& path) {
  auto text = read_secret_file(path);
  if (text) return text;
  return text.error().with_context(
      "the service account's files are needed (see automountServiceAccountToken)");
}

// What the URL or a setting gives beats the service account.
Result<void> fill_in_from_account(const std::string& folder, StoreUrl& url, StoreConfig& config) {
  if (config.password.empty() && url.password.empty()) {
    config.password_file = folder + "/token";
    config.password = FIRN_TRY(read_account_file(config.password_file));
  }
  if (url.path.empty()) url.path = FIRN_TRY(read_account_file(folder + "/namespace"));
  if (config.ca_file.empty()) config.ca_file = folder + "/ca.crt";
  return {};
}

Result<void> check_kubernetes_namespace(const std::string& name) {
  if (name.empty()) {
    return invalid(
        "the store's URL names no Kubernetes namespace: write kubernetes://HOST:PORT/NAMESPACE");
  }
  const auto allowed = [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '-'; };
  if (name.size() <= 63 && std::ranges::all_of(name, allowed)) return {};
  return invalid(fmt::format(
      "{} is not the name of a Kubernetes namespace, which is up to 63 of a-z, 0-9 and '-'",
      quote(name)));
}

}  // namespace

Result<NetworkConfig> cluster_config(StoreConfig config) {
  // Only then is the pod's own token used unasked, so it goes to no other server.
  const bool in_pod = names_no_host(config.url);
  if (in_pod) {
    const std::string server = FIRN_TRY(pods_api_server());
    config.url.insert(url_start.size(), server);
  }
  auto url = FIRN_TRY(StoreUrl::parse(config.url));
  if (const auto named = url.parameters.find("service_account"); named != url.parameters.end()) {
    FIRN_TRY(fill_in_from_account(named->second, url, config));
  } else if (in_pod) {
    FIRN_TRY(fill_in_from_account(pods_service_account, url, config));
  }
  if (url.user.empty()) url.user = "token";  // A token names its own user.
  url.parameters.try_emplace("tls", "true");

  auto checked = FIRN_TRY(NetworkConfig::from(
      std::move(url), config, {"Kubernetes", {"kubernetes"}, 443, {"service_account", "tls"}}));
  FIRN_TRY(check_kubernetes_namespace(checked.url.path));
  if (!checked.tls && !checked.url.password.empty()) {
    return invalid(
        "firn sends no token without TLS: tls=false is for `kubectl proxy`, which needs none");
  }
  return checked;
}

}  // namespace firn::kubernetes
