#include <fmt/core.h>
#include <unistd.h>

#include <firn/options.hpp>

#include "lib/options/config_file.hpp"
#include "lib/options/namespaces.hpp"
#include "lib/options/settings.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/built_in_stores.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

std::string choose_config_file(const std::string& given) {
  constexpr const char* system_file = "/etc/firn/firn.toml";
  if (!given.empty()) return given;
  if (std::string named = environment_variable("FIRN_CONFIG"); !named.empty()) return named;
  return access(system_file, F_OK) == 0 ? system_file : "";
}

// Kubernetes sets NAME_PORT, NAME_PORT_80_TCP, NAME_SERVICE_HOST and more for each service.
bool describes_a_service(std::string_view name) {
  const std::string words = fmt::format("_{}_", name);
  return words.find("_port_") != std::string::npos || words.ends_with("_service_host_");
}

// Other programs use the prefix too, so an unknown variable is an error only if it is a slip away
// from a setting.
bool is_meant_as_setting(std::string_view name) {
  if (name.size() > 64 || describes_a_service(name)) return false;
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
    if (value.empty() || !is_meant_as_setting(name)) continue;
    if (auto applied = options.set(name, value); !applied) {
      return applied.error().with_context(printable(text.substr(0, equals)));
    }
  }
  return {};
}

Result<void> apply_overrides(Options& options, const SettingValues& overrides) {
  for (const auto& [name, value] : overrides) FIRN_TRY(options.set(name, value));
  return {};
}

}  // namespace

std::string default_state_dir() {
  const std::string state_home = environment_variable("XDG_STATE_HOME");
  if (state_home.starts_with('/')) return state_home + "/firn";
  const std::string home = home_directory();
  return home.empty() ? "" : home + "/.local/state/firn";
}

Result<Options> fleet_options(const SettingValues& overrides, const std::string& config_file) {
  Options options;
  if (const std::string path = choose_config_file(config_file); !path.empty()) {
    options = FIRN_TRY(read_config_file(path));
  }
  FIRN_TRY(apply_variables(options));
  FIRN_TRY(apply_overrides(options, overrides));

  if (options.state_dir.empty()) options.state_dir = default_state_dir();
  if (options.store.empty() && !options.state_dir.empty()) {
    options.store = embedded_url(options.state_dir + "/firn.db");
  }
  return options;
}

Result<Options> Options::from_environment(const SettingValues& overrides,
                                          const std::string& config_file) {
  return no_throw([&]() -> Result<Options> {
    Options fleet = FIRN_TRY(fleet_options(overrides, config_file));
    if (!fleet.server.namespaces.contains(fleet.namespace_name)) return fleet;
    // A program that names a namespace must issue the ids that the servers do for it.
    Options own = FIRN_TRY(namespace_options(fleet, fleet.namespace_name));
    FIRN_TRY(apply_overrides(own, overrides));
    own.state_dir = fleet.state_dir;
    return own;
  });
}

}  // namespace firn
