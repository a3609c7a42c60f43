#include "tools/audit/input/column_reader.hpp"

#include <algorithm>
#include <array>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/audit/input/json_reader.hpp"
#include "tools/audit/input/table_reader.hpp"

namespace firn::audit {
namespace {

constexpr std::size_t sample_size = std::size_t{256} << 10;

Result<void> check_is_text(std::string_view sample) {
  if (sample.starts_with("\x1f\x8b") || sample.starts_with("\x28\xb5\x2f\xfd")) {
    return invalid("it is compressed; unpack it into a pipe, as with zcat");
  }
  if (sample.starts_with("PK\x03\x04")) {
    return invalid("it is a workbook or a zip archive; export it as CSV");
  }
  if (std::ranges::count(sample.substr(0, 512), '\0') > 4) {
    return invalid("it is not text; export it as CSV or JSON");
  }
  return {};
}

}  // namespace

Result<Reading> read_column(ByteSource source, const ColumnQuery& query, CellSink& sink) {
  TextWindow window(std::move(source));
  FIRN_TRY(window.fill(sample_size));
  FIRN_TRY(check_is_text(window.text()));
  return starts_like_json(window.text()) ? read_json(window, query, sink)
                                         : read_table(window, query, sink);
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
  static constexpr std::array<std::string_view, 12> words = {
      "", "null", "\\n", "(null)", "[null]", "<null>", "nil", "none", "nan", "na", "n/a", "#n/a"};
  return cell.size() <= 6 && std::ranges::find(words, to_lower(cell)) != words.end();
}

}  // namespace firn::audit
