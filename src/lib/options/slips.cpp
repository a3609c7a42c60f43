#include "lib/options/slips.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "lib/options/settings.hpp"
#include "lib/platform/private_files.hpp"
#include "lib/store/built_in_stores.hpp"
#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

/// They say among whom ids are unique, and who may ask for them.
constexpr auto decisive_settings =
    std::to_array<std::string_view>({"store", "config", "state_dir", "namespace", "datacenter",
                                     "worker", "workers", "token", "token_file"});
/// What people add to a setting's name, as in FIRN_STORE_URL and FIRN_WORKER_ID.
constexpr auto added_words = std::to_array<std::string_view>(
    {"url", "uri", "dsn", "address", "path", "file", "name", "id", "number"});
/// Other names for where ids come from.
constexpr auto store_words =
    std::to_array<std::string_view>({"url", "urls", "uri", "dsn", "db", "database", "storage",
                                     "backend", "server", "servers", "endpoint"});

bool is_among(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Kubernetes sets NAME_PORT, NAME_PORT_80_TCP, NAME_SERVICE_HOST and more for each service.
bool describes_a_service(std::string_view name) {
  const std::string words = fmt::format("_{}_", name);
  return words.find("_port_") != std::string::npos || words.ends_with("_service_host_");
}

bool is_known_variable(std::string_view name) { return name == "config" || find_setting(name); }

/// The setting that an unknown variable was meant to be; empty if none. Other programs use the
/// prefix too, so most names mean nothing.
std::string_view meant_setting(std::string_view name) {
  const std::size_t last = name.rfind('_');
  if (last != std::string_view::npos && is_among(name.substr(0, last), decisive_settings) &&
      is_among(name.substr(last + 1), added_words)) {
    return name.substr(0, last);
  }
  std::vector<std::string_view> names = {"config"};
  for (const Setting& setting : all_settings()) names.push_back(setting.name);
  const std::string_view near = nearest(name, names);
  return edit_distance(name.substr(0, 64), near) <= 2 ? near : "";
}

/// Whether the note's directory has the store, or is about to: the first write makes the file.
bool still_stands(const std::filesystem::path& note, const std::filesystem::path& store) {
  constexpr std::time_t seconds_to_first_write = 10;
  struct stat written{};
  return ::access((note / store).c_str(), F_OK) == 0 ||
         (::access(note.c_str(), F_OK) == 0 && ::lstat(note.c_str(), &written) == 0 &&
          std::abs(std::time(nullptr) - written.st_mtime) < seconds_to_first_write);
}

}  // namespace

std::vector<Variable> firn_variables() {
  constexpr std::string_view prefix = "FIRN_";
  std::vector<Variable> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (!text.starts_with(prefix) || equals == std::string_view::npos) continue;
    std::string name = to_lower(text.substr(prefix.size(), equals - prefix.size()));
    if (describes_a_service(name)) continue;
    variables.push_back({printable(text.substr(0, equals)), std::move(name),
                         std::string(trim(text.substr(equals + 1)))});
  }
  return variables;
}

bool must_not_be_empty(std::string_view name) {
  const auto setting = find_setting(name);
  return is_among(setting ? (*setting)->name : name, decisive_settings);
}

Error empty_choice() {
  return invalid(
      "it is empty, as when a shell's variable is not set, and the default may not be what is "
      "meant: give it a value, or leave it out");
}

Result<void> check_variables(const std::vector<Variable>& variables, const SettingValues& given) {
  const auto is_given = [&](std::string_view name) {
    // A token and a file of tokens are one choice.
    const auto choice = [](std::string_view one) { return one == "token_file" ? "token" : one; };
    const auto same = [&](std::string_view other) {
      const auto setting = find_setting(other);
      return choice(setting ? (*setting)->name : other) == choice(name);
    };
    return std::ranges::any_of(given, same, &SettingValues::value_type::first) ||
           std::ranges::any_of(variables, [&](const Variable& other) {
             return !other.value.empty() && same(other.name);
           });
  };
  for (const auto& [full_name, name, value] : variables) {
    if (value.empty()) {
      if (must_not_be_empty(name) && !is_given(name)) return empty_choice().with_context(full_name);
    } else if (!is_known_variable(name)) {
      const std::string_view meant = meant_setting(name);
      if (meant.empty() || is_given(meant)) continue;
      return invalid(fmt::format("{}: there is no setting {}; did you mean {}?", full_name,
                                 quote(name), meant));
    }
  }
  return {};
}

std::optional<Error> doubt_default_store() {
  for (const auto& [full_name, name, value] : firn_variables()) {
    if (value.empty() || is_known_variable(name)) continue;
    if (!is_among(name, store_words) && !name.ends_with("_url") && describe_store(value) == nullptr)
      continue;
    return invalid(fmt::format(
        "no store is set, and firn does not read {}: a store of this host's own could repeat the "
        "ids of the one that is meant. Set FIRN_STORE to a store's URL",
        full_name));
  }
  return std::nullopt;
}

Result<void> check_relative_store(const Options& options) {
  namespace fs = std::filesystem;
  // The store itself refuses a path that holds a password.
  if (!is_embedded(options.store) || redact_url(options.store) != options.store) return {};
  const fs::path store =
      fs::path(options.store.substr(options.store.find(':') + 1)).lexically_normal();
  if (!store.is_relative() || store.empty() || store.native().starts_with(':')) return {};
  const fs::path notes =
      options.state_dir.starts_with('/') ? options.state_dir : default_state_dir();
  std::error_code error;
  const fs::path here = fs::current_path(error);
  if (error || notes.empty() || !make_private_directories(notes)) return {};

  // A link to the directory, so that of two processes that start at once only one makes it.
  const fs::path note = notes / (percent_encode(store.native()) + ".directory");
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (::symlink(here.c_str(), note.c_str()) == 0 || errno != EEXIST) return {};
    if (still_stands(note, store)) break;
    ::unlink(note.c_str());
  }
  const fs::path ours = fs::weakly_canonical(here / store, error);
  const fs::path theirs = fs::weakly_canonical(note / store, error);
  if (error || ours == theirs || fs::exists(ours, error)) return {};
  return invalid(fmt::format(
      "on this host {} stands for {}. From this directory it would make a second store, whose ids "
      "and numbers repeat the first one's: write the whole path, as {} to share that store, or as "
      "{} "
      "for ids that need not differ from its",
      printable(options.store), printable(theirs.native()),
      printable(embedded_url(theirs.native())), printable(embedded_url(ours.native()))));
}

}  // namespace firn
