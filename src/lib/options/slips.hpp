// Slips in the settings that would quietly start a second store, whose ids repeat the first one's,
// or leave a server without its token.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/options.hpp>

namespace firn {

struct Variable {
  std::string full_name;
  /// In lower case, without "FIRN_".
  std::string name;
  std::string value;
};

/// This process's FIRN_ variables, but for those that Kubernetes sets for a Service.
std::vector<Variable> firn_variables();

/// Whether an empty value, as an unset shell variable gives, must not be taken for the default.
/// `name` is a setting's or "config", with dashes or underscores.
bool must_not_be_empty(std::string_view name);
Error empty_choice();

/// Refuses a variable that is empty or misnamed, unless `given` has the setting that it may mean.
Result<void> check_variables(const std::vector<Variable>& variables, const SettingValues& given);

/// Why the default store must not be used: some variable, such as FIRN_URL, seems to name another.
/// A program may have that for its own use, so only a call that needs the store fails.
std::optional<Error> doubt_default_store();

/// Refuses a relative path that would make a new store, when on this host it already stands for
/// one in another directory. Keeps a note in the state directory, where it can.
Result<void> check_relative_store(const Options& options);

}  // namespace firn
