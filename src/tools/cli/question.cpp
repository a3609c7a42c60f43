#include "tools/cli/question.hpp"

#include <unistd.h>

#include <iostream>
#include <string>

#include "lib/text/strings.hpp"

namespace firn::cli {

Result<void> confirm(const Invocation& invocation, std::string_view question) {
  if (invocation.has("yes") || isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return {};
  std::cerr << question << " [y/N] ";
  std::string line;
  std::getline(std::cin, line);
  const std::string answer = to_lower(trim(line));
  if (answer == "y" || answer == "yes") return {};
  return invalid("the answer was not yes, so nothing was changed");
}

}  // namespace firn::cli
