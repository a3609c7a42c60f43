#include "tools/input/column_reader.hpp"

#include <algorithm>
#include <array>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/input/formats.hpp"

namespace firn::input {
namespace {

constexpr std::size_t sample_size = std::size_t{256} << 10;

Result<void> check_is_text(std::string_view start) {
  if (start.starts_with("\x1f\x8b") || start.starts_with("\x28\xb5\x2f\xfd")) {
    return invalid("it is compressed; unpack it into a pipe, as with zcat");
  }
  if (start.starts_with("PK\x03\x04")) {
    return invalid("it is a workbook or a zip archive; export it as CSV");
  }
  if (std::ranges::count(start.substr(0, 512), '\0') > 4) {
    return invalid("it is not UTF-8 text, or UTF-16 with a byte-order mark; save it as UTF-8");
  }
  return {};
}

/// A UUID may be in braces, and a title or a heading in brackets.
bool starts_like_json(std::string_view text) {
  if (text.starts_with("//") || text.starts_with("/*")) return true;
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view inside = trim(text.substr(1));
  if (inside.empty()) return true;
  if (text[0] == '[') return !is_letter(inside[0]) || inside.starts_with("null");
  return !is_digit(inside[0]) && !is_letter(inside[0]);
}

/// Reads no more than it must to give the first line that holds more than brackets.
Result<std::string_view> first_words(TextWindow& window) {
  for (;;) {
    const std::string_view text = window.text();
    const std::size_t start = std::min(text.find_first_not_of("[ \t\r\n"), text.size());
    const std::size_t end = text.find_first_of("\r\n", start);
    if (end != std::string_view::npos || window.ended() || text.size() >= sample_size) {
      return text.substr(start, end - start);
    }
    FIRN_TRY(window.fill(text.size() + 1));
  }
}

}  // namespace

Result<Reading> read_column(ByteSource source, const ColumnQuery& query, CellSink& sink) {
  TextWindow window(std::move(source));
  const std::string first(FIRN_TRY(first_words(window)));
  FIRN_TRY(check_is_text(window.text()));
  if (query.pasted) {
    if (starts_like_json(first)) return read_json(window, query, sink);
    const bool in_brackets = trim(window.text()).starts_with('[');
    if (in_brackets || query.look(unwrap(first)) != Look::no) return read_table(window, {}, sink);
  }

  FIRN_TRY(window.fill(sample_size));
  if (starts_like_json(trim(window.text()))) return read_json(window, query, sink);
  const auto shape = FIRN_TRY(find_table_shape(window.text(), window.ended(), query));
  return read_table(window, shape, sink);
}

std::string_view unwrap(std::string_view cell) {
  if (!cell.empty() && is_digit(cell.front()) && is_digit(cell.back())) return cell;
  cell = trim(cell);
  if (cell.starts_with("=\"")) cell.remove_prefix(1);
  while (cell.size() >= 2 && cell.front() == cell.back() && (cell[0] == '"' || cell[0] == '\'')) {
    cell = cell.substr(1, cell.size() - 2);
  }
  if (cell.starts_with('\'')) cell.remove_prefix(1);
  return trim(cell);
}

bool is_null(std::string_view cell) {
  static constexpr std::array<std::string_view, 11> words = {
      "null", "\\n", "(null)", "[null]", "<null>", "nil", "none", "nan", "na", "n/a", "#n/a"};
  if (cell.size() > 6 || cell.empty() || is_digit(cell[0])) return cell.empty();
  return std::ranges::find(words, to_lower(cell)) != words.end();
}

std::string heading_hint(std::string_view cell) {
  if (cell.empty() || is_digit(cell[0])) return {};
  return "; if it is a heading, give it as --column";
}

}  // namespace firn::input
