#include "lib/options/toml_document.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

// TOML knows neither the CR that old editors end lines with, nor the no-break spaces that come with
// text copied from a web page. Those that stand before a line's first quote are no part of a value.
std::string with_plain_spacing(std::string text) {
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    quoted = text[i] != '\n' && (quoted || text[i] == '"' || text[i] == '\'');
    if (!quoted && text.compare(i, 2, "\u00a0") == 0) text[i] = text[i + 1] = ' ';
  }
  return text;
}

// The parser takes a stack frame for each part of a dotted key, and has no limit of its own.
Result<void> check_depth(std::string_view text) {
  constexpr std::size_t most_dots = 256;
  std::size_t line = 1;
  std::size_t dots = 0;
  char previous = 0;
  for (const char c : text) {
    if (c == '\n') ++line, dots = 0;
    if (c == '.' && previous != '.' && ++dots > most_dots) {
      return invalid(fmt::format("line {}: a line may have {} dots at most", line, most_dots));
    }
    previous = c;
  }
  return {};
}

}  // namespace

Result<toml::table> parse_toml(std::string text) {
  text = with_plain_spacing(std::move(text));
  FIRN_TRY(check_depth(text));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    // The parser's words after "saw" repeat the input, which may be a secret.
    const std::string_view what = error.description();
    return invalid(fmt::format(
        R"(line {}, column {}: not TOML ({}); text and durations need straight quotes, as in reserve = "10s")",
        error.source().begin.line, error.source().begin.column,
        printable(what.substr(0, what.find(", saw")))));
  }
}

}  // namespace firn
