#include "tools/audit/log_reader.hpp"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <memory>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/input/text_window.hpp"

namespace firn::audit {
namespace {

Result<void> compile_pattern(regex_t& regex, const std::string& pattern) {
  std::array<char, 100> why{"write [0-9] for \\d"};
  // POSIX would take it for the letter, and find nothing.
  if (pattern.find("\\d") == std::string::npos) {
    const int code = regcomp(&regex, pattern.c_str(), REG_EXTENDED);
    if (code == 0) return {};
    regerror(code, &regex, why.data(), why.size());
  }
  return invalid(fmt::format("--match {} is not a POSIX extended regular expression: {}",
                             quote(pattern), why.data()));
}

/// Whether a match ends or starts in the middle of a number, so that only a part would be compared.
bool cuts_a_number(std::string_view line, std::size_t at) {
  return at > 0 && at < line.size() && is_digit(line[at - 1]) && is_digit(line[at]);
}

}  // namespace

Result<input::Reading> read_matches(ByteSource source, const std::string& pattern,
                                    input::CellSink& sink) {
  regex_t regex{};
  FIRN_TRY(compile_pattern(regex, pattern));
  const std::unique_ptr<regex_t, void (*)(regex_t*)> compiled(&regex, regfree);

  LineReader lines(std::move(source), input::TextWindow::max_size);
  for (std::string line;;) {
    const auto next = FIRN_TRY(lines.next_line());
    if (!next) return input::Reading{.format = "log"};
    line = *next;
    std::ranges::replace(line, '\0', ' ');

    std::array<regmatch_t, 2> spans{};
    for (std::size_t at = 0; at < line.size(); at += std::max(spans[0].rm_eo, 1)) {
      if (regexec(&regex, &line[at], spans.size(), spans.data(), at > 0 ? REG_NOTBOL : 0) != 0)
        break;
      const auto [start, end] = spans[regex.re_nsub > 0 ? 1 : 0];
      if (start == end) continue;
      input::Cell cell{.text = std::string_view(line).substr(at + start, end - start),
                       .line = lines.line_number()};
      if (cuts_a_number(line, at + start) || cuts_a_number(line, at + end)) {
        cell.kind = input::Cell::Kind::malformed;
        cell.why = "is only a part of a number; make --match take all of its digits";
      }
      FIRN_TRY(sink.take(cell));
    }
  }
}

}  // namespace firn::audit
