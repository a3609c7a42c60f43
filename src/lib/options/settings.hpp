#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <firn/options.hpp>

namespace firn {

enum class SettingGroup { store, layout, worker, clock, sequence, server, public_ids };

/// One name for the flag, the environment variable and the config file's key.
struct Setting {
  std::string_view name;
  SettingGroup group;
  /// Empty for a switch.
  std::string_view value_name;
  std::string_view help;
  Result<void> (*apply)(Options& options, std::string_view value);
  /// A value that starts with this goes on with a path. Unset: the setting names no file.
  std::optional<std::string_view> path_after;
};

std::span<const Setting> all_settings();

/// Takes dashes for underscores. An unknown name is an error that suggests the nearest.
Result<const Setting*> find_setting(std::string_view name);

/// The one place where paths are resolved. It expands "~/", which no shell has seen in the config
/// file or after "--flag=", and starts a relative path at `directory`, if that is given.
std::string resolve_path(std::string_view path, const std::string& directory);

/// `value` trimmed, with the path in it resolved.
std::string resolve_value(const Setting& setting, std::string_view value,
                          const std::string& directory = {});

/// Whether a flag or setting with this kind of value keeps it out of its errors.
bool may_hold_password(std::string_view value_name);

/// Refuses what no setting of this kind takes. Call it before the value is resolved.
Result<void> check_value(const Setting& setting, std::string_view value);

/// The rule for a namespace's name: 1 to 64 of [A-Za-z0-9_.-], starting with a letter or digit.
Result<void> check_namespace_name(std::string_view name);

}  // namespace firn
