#include "server/node/url_passwords.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::server {
namespace {

Error cannot_keep_password() {
  return {ErrorCode::internal,
          "cannot keep the store's password in memory: " + describe_errno(errno)};
}

Result<Descriptor> file_holding(const std::string& password) {
  Descriptor file(::memfd_create("firn-password", MFD_CLOEXEC));
  if (!file || ::write(file.get(), password.data(), password.size()) != std::ssize(password)) {
    return cannot_keep_password();
  }
  return file;
}

// As in libpq and JDBC, a parameter beats the part of the URL that says the same.
std::string take_password(StoreUrl& url) {
  std::string password = std::exchange(url.password, {});
  if (const auto parameter = url.parameters.extract("password")) password = parameter.mapped();
  return password;
}

}  // namespace

Result<Options> UrlPasswords::adopt(Options options) {
  std::vector<std::string> store = {options.store};
  FIRN_TRY(adopt(store, options.store_password_file));
  options.store = store.front();
  for (auto& [name, table] : options.sequences.tables) {
    FIRN_TRY(adopt(table.databases, table.password_file));
  }
  for (auto& [space, section] : options.server.namespaces) {
    for (auto& [name, table] : section.tables)
      FIRN_TRY(adopt(table.databases, table.password_file));
  }
  return options;
}

Result<void> UrlPasswords::adopt(std::vector<std::string>& urls, std::string& password_file) {
  std::vector<StoreUrl> parsed;
  std::set<std::string> passwords;
  for (const std::string& url : urls) {
    // What is no URL with a host has no password, and must stay as it is.
    auto parts = StoreUrl::parse(url);
    if (parts) passwords.insert(take_password(*parts));
    parsed.push_back(parts ? std::move(*parts) : StoreUrl{.path = url});
  }
  if (passwords.size() != 1) return {};
  const std::string& password = *passwords.begin();
  // A file cannot say that.
  if (password.empty() || trim(password) != password) return {};

  auto login = std::ranges::find(logins_, parsed, &Login::without_password);
  if (login == logins_.end()) {
    Descriptor file = FIRN_TRY(file_holding(password));
    login = logins_.insert(login, {urls, std::move(parsed), password, std::move(file)});
  }
  login->newest_password = password;
  urls = login->first_urls;
  if (password_file.empty()) password_file = fmt::format("/proc/self/fd/{}", login->file.get());
  return {};
}

Result<void> UrlPasswords::commit() {
  for (const Login& login : logins_) {
    // In one step, so that no log-in reads half a password.
    const Descriptor next = FIRN_TRY(file_holding(login.newest_password));
    if (::dup3(next.get(), login.file.get(), O_CLOEXEC) < 0) return cannot_keep_password();
  }
  return {};
}

}  // namespace firn::server
