#pragma once

#include <string_view>

#include "tools/cli/command.hpp"

namespace firn::cli {

/// Asks before a step that cannot be undone, and fails unless the answer is yes. It does not ask
/// after --yes, or where nobody is at a terminal.
Result<void> confirm(const Invocation& invocation, std::string_view question);

inline Flag yes_flag() { return {"-y,--yes", "", "Do not ask on a terminal"}; }

}  // namespace firn::cli
