#include <fmt/core.h>
#include <unistd.h>

#include <firn/options.hpp>

#include "lib/options/config_file.hpp"
#include "lib/options/settings.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

std::string choose_config_file(const std::string& given) {
  constexpr const char* system_file = "/etc/firn/firn.toml";
  if (!given.empty()) return given;
  if (std::string named = environment_variable("FIRN_CONFIG"); !named.empty()) return named;
  return access(system_file, F_OK) == 0 ? system_file : "";
}

// Kubernetes sets FIRN_PORT and the like for a service named firn, so an unknown variable is an
// error only if it is a slip away from a setting.
bool looks_like_typo(std::string_view name) {
  if (name.size() > 64) return false;
  for (const Setting& setting : all_settings()) {
    if (edit_distance(name, setting.name) <= 2) return true;
  }
  return false;
}

Result<void> apply_variables(Options& options) {
  constexpr std::string_view prefix = "FIRN_";
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (!text.starts_with(prefix) || equals == std::string_view::npos) continue;
    const std::string name = to_lower(text.substr(prefix.size(), equals - prefix.size()));
    const std::string_view value = trim(text.substr(equals + 1));
    if (value.empty() || !looks_like_typo(name)) continue;
    if (auto applied = options.set(name, value); !applied) {
      return applied.error().with_context(printable(text.substr(0, equals)));
    }
  }
  return {};
}

}  // namespace

std::string default_state_dir() {
  const std::string state_home = environment_variable("XDG_STATE_HOME");
  if (state_home.starts_with('/')) return state_home + "/firn";
  const std::string home = home_directory();
  return home.empty() ? "" : home + "/.local/state/firn";
}

Result<Options> Options::from_environment(const SettingValues& overrides,
                                          const std::string& config_file) {
  return no_throw([&]() -> Result<Options> {
    Options options;
    if (const std::string path = choose_config_file(config_file); !path.empty()) {
      options = FIRN_TRY(read_config_file(path));
    }
    FIRN_TRY(apply_variables(options));
    for (const auto& [name, value] : overrides) {
      FIRN_TRY(options.set(name, value));
    }

    if (options.state_dir.empty()) options.state_dir = default_state_dir();
    if (options.store.empty() && !options.state_dir.empty()) {
      options.store = fmt::format("sqlite:{}/firn.db", options.state_dir);
    }
    return options;
  });
}

}  // namespace firn
