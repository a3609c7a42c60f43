#include "lib/options/namespaces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "lib/options/settings.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {

Result<Options> namespace_options(const Options& fleet, std::string_view name) {
  Options options = fleet;
  options.server.namespaces.clear();
  options.namespace_name = name;
  if (name != fleet.namespace_name) options.sequences.tables.clear();

  const auto section = fleet.server.namespaces.find(options.namespace_name);
  if (section == fleet.server.namespaces.end()) return options;
  for (const auto& [setting, value] : section->second.settings) {
    FIRN_TRY(options.set(setting, value));
  }
  for (const auto& [sequence, table] : section->second.tables) {
    options.sequences.tables[sequence] = table;
  }
  return options;
}

Result<void> check_namespace_setting(std::string_view name, std::string_view value) {
  const Setting* setting = FIRN_TRY(find_setting(name));
  const bool shared =
      setting->group == SettingGroup::store || setting->group == SettingGroup::server;
  constexpr auto own =
      std::to_array<std::string_view>({"create", "token", "token_file", "allow_anonymous",
                                       "allowed_hosts", "caller_limits", "spare_workers"});
  if (shared && std::ranges::find(own, name) == own.end()) {
    return invalid(fmt::format(
        "{} is the same for all namespaces: move it above the first [namespaces.NAME]", name));
  }
  return Options().set(name, value);
}

}  // namespace firn
