#pragma once

#include <span>
#include <string_view>

#include <firn/options.hpp>

namespace firn {

enum class SettingGroup { store, layout, worker, clock, sequence, server };

/// One name for the flag, the environment variable and the config file's key.
struct Setting {
  std::string_view name;
  SettingGroup group;
  /// Empty for a switch.
  std::string_view value_name;
  std::string_view help;
  Result<void> (*apply)(Options& options, std::string_view value);
  /// A value that starts with this goes on with a path.
  std::string_view path_scheme;

  bool names_a_path() const { return value_name == "FILE" || value_name == "DIR"; }
};

std::span<const Setting> all_settings();

/// Takes dashes for underscores. An unknown name is an error that suggests the nearest.
Result<const Setting*> find_setting(std::string_view name);

/// Expands "~/": no shell has seen a value from the config file, or one that follows "--flag=".
std::string expand_home(std::string_view path);

/// The rule for a namespace's name: 1 to 64 of [A-Za-z0-9_.-], starting with a letter or digit.
Result<void> check_namespace_name(std::string_view name);

}  // namespace firn
