#include "tools/audit/log_reader.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ctime>
#include <vector>

#include "input/text_window.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::audit {
namespace {

RE2::Options match_options(std::string_view pattern) {
  RE2::Options options;
  options.set_log_errors(false);
  // A log need not be valid UTF-8.
  options.set_encoding(RE2::Options::EncodingLatin1);
  // Of alternatives the longest wins, as in grep, unless the pattern asks for a short match.
  options.set_longest_match(pattern.find("*?") == pattern.npos &&
                            pattern.find("+?") == pattern.npos);
  return options;
}

/// One search takes linear time. But with a pattern such as "a(.*z)?" each may go to the line's
/// end, and only the processor's time shows that. The allowance is many times what other patterns
/// need.
class LineAllowance {
 public:
  explicit LineAllowance(std::size_t bytes) : seconds_(0.1 + 1e-5 * static_cast<double>(bytes)) {}

  /// Called for each match.
  bool is_spent() {
    constexpr int matches_per_look = 64;
    if (++matches_ % matches_per_look != 0) return false;
    const std::clock_t now = std::clock();
    if (matches_ == matches_per_look) start_ = now;
    return static_cast<double>(now - start_) / CLOCKS_PER_SEC > seconds_;
  }

 private:
  double seconds_;
  int matches_ = 0;
  std::clock_t start_ = 0;
};

/// Whether a match ends or starts in the middle of a number, so that only a part would be compared.
bool cuts_a_number(std::string_view line, std::size_t at) {
  return at > 0 && at < line.size() && is_digit(line[at - 1]) && is_digit(line[at]);
}

}  // namespace

Result<input::Reading> read_matches(ByteSource source, const std::string& pattern,
                                    input::CellSink& sink) {
  const RE2 regex(pattern, match_options(pattern));
  if (!regex.ok()) {
    return invalid(fmt::format("--match {} is not a regular expression: {}", quote(pattern),
                               printable(regex.error())));
  }
  std::vector<re2::StringPiece> spans(regex.NumberOfCapturingGroups() + 1);

  LineReader lines(std::move(source), input::TextWindow::max_size);
  for (;;) {
    const auto next = FIRN_TRY(lines.next_line());
    if (!next) return input::Reading{.format = "log"};
    const std::string_view line = *next;
    const auto offset_of = [&](re2::StringPiece span) {
      return static_cast<std::size_t>(span.data() - line.data());
    };

    LineAllowance allowance(line.size());
    for (std::size_t at = 0; at < line.size();
         at = std::max(offset_of(spans[0]) + spans[0].size(), at + 1)) {
      if (!regex.Match({line.data(), line.size()}, at, line.size(), RE2::UNANCHORED, spans.data(),
                       static_cast<int>(spans.size()))) {
        break;
      }
      if (allowance.is_spent()) {
        return invalid(fmt::format(
            "line {}: --match reads the rest of this long line again for each match; bound its .*",
            lines.line_number()));
      }
      const auto span = std::find_if(spans.begin() + (spans.size() > 1 ? 1 : 0), spans.end(),
                                     [](re2::StringPiece each) { return !each.empty(); });
      if (span == spans.end()) continue;
      const std::size_t start = offset_of(*span);
      input::Cell cell{.text = line.substr(start, span->size()), .line = lines.line_number()};
      if (cuts_a_number(line, start) || cuts_a_number(line, start + span->size())) {
        cell.kind = input::Cell::Kind::malformed;
        cell.why = "is only a part of a number; make --match take all of its digits";
      }
      FIRN_TRY(sink.take(cell));
    }
  }
}

}  // namespace firn::audit
