#include "tools/audit/input/json_reader.hpp"

#include <algorithm>
#include <vector>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/audit/input/column_choice.hpp"
#include "tools/audit/input/json_scanner.hpp"

namespace firn::audit {
namespace {

/// Follows the path of the token at hand.
class JsonPath {
 public:
  struct Level {
    bool is_array = false;
    /// An object or a row that stands by itself or in an array.
    bool is_record = false;
    /// How much of the path leads to it.
    std::size_t prefix = 0;
    std::size_t items = 0;
    std::uint64_t line = 0;
    /// Whether the sink has heard of anything inside it.
    bool reported = false;
  };

  const std::string& text() const { return text_; }
  /// The level that the last token closed.
  const Level& closed() const { return closed_; }
  void mark_reported() {
    if (!levels_.empty()) levels_.back().reported = true;
  }

  void advance(const JsonToken& token, std::uint64_t line) {
    using Kind = JsonToken::Kind;
    if (token.kind == Kind::key) return enter(token.text);
    if (token.kind == Kind::end_object || token.kind == Kind::end_array) {
      closed_ = levels_.back();
      levels_.pop_back();
      text_.resize(closed_.prefix);
      if (closed_.reported) mark_reported();
      return;
    }

    const bool in_array = !levels_.empty() && levels_.back().is_array;
    if (in_array && levels_.back().is_record) enter(std::to_string(++levels_.back().items));
    if (token.kind == Kind::scalar) return;
    const bool is_array = token.kind == Kind::begin_array;
    levels_.push_back({.is_array = is_array,
                       .is_record = in_array || (levels_.empty() && !is_array),
                       .prefix = text_.size(),
                       .line = line});
  }

 private:
  void enter(std::string_view key) {
    constexpr std::size_t longest_key = 1024;
    text_.resize(levels_.back().prefix);
    // MongoDB wraps its values: {"id": {"$numberLong": "1"}}.
    if (key.starts_with("$number") || key == "$date") return;
    if (!text_.empty()) text_ += '.';
    key = key.substr(0, longest_key);
    if (key.find('\\') == std::string_view::npos) {
      text_ += key;
    } else {
      text_ += unescape_json(key);
    }
  }

  std::string text_;
  std::vector<Level> levels_;
  Level closed_;
};

/// Stops at the first fault, which is where the sample was cut or is found again in the real read.
std::vector<ColumnSample> sample_json(std::string_view sample, const ColumnQuery& query) {
  constexpr std::size_t most_columns = 1000;
  TextWindow window(bytes_from_memory(sample));
  JsonScanner scanner(window);
  JsonPath path;
  std::vector<ColumnSample> columns;
  for (;;) {
    const auto token = scanner.next();
    if (!token || token->kind == JsonToken::Kind::end) return columns;
    path.advance(*token, scanner.line());
    if (token->kind != JsonToken::Kind::scalar) continue;

    auto column = std::ranges::find(columns, path.text(), &ColumnSample::name);
    if (column == columns.end()) {
      if (columns.size() == most_columns) continue;
      column = columns.insert(column, {.name = path.text()});
    }
    column->add(unwrap(token->text), query);
  }
}

/// Whether `column` lies at or under `path`.
bool leads_to(std::string_view path, std::string_view column) {
  return path.empty() || column == path || (column.starts_with(path) && column[path.size()] == '.');
}

}  // namespace

bool starts_like_json(std::string_view sample) {
  sample = trim(sample);
  if (sample.starts_with('{') || sample.starts_with("//") || sample.starts_with("/*")) return true;
  if (!sample.starts_with('[')) return false;
  // A title or a heading may be in brackets too.
  const std::string_view inside = trim(sample.substr(1));
  return inside.empty() || !is_letter(inside[0]) || inside.starts_with("null");
}

Result<Reading> read_json(TextWindow& window, const ColumnQuery& query, CellSink& sink) {
  using Kind = JsonToken::Kind;
  Reading reading{.format = "JSON", .column = query.column};
  if (const auto columns = sample_json(window.text(), query); !columns.empty()) {
    const auto chosen = FIRN_TRY(choose_column(columns, query));
    reading.column = columns[chosen].name;
  }

  JsonScanner scanner(window);
  JsonPath path;
  for (;;) {
    const auto token = FIRN_TRY(scanner.next());
    if (token.kind == Kind::end) return reading;
    path.advance(token, scanner.line());

    if (token.kind == Kind::scalar && leads_to(path.text(), reading.column)) {
      const std::string_view cell = unwrap(token.text);
      path.mark_reported();
      if (path.text() == reading.column && sink.take(cell, scanner.line())) continue;
      if (is_null(cell)) {
        sink.missing(scanner.line());
      } else if (path.text() == reading.column) {
        sink.not_a_value(cell, scanner.line());
      } else {
        sink.malformed(cell, "stands where other rows have an object", scanner.line());
      }
    } else if (token.kind == Kind::end_object || token.kind == Kind::end_array) {
      const JsonPath::Level& closed = path.closed();
      if (closed.is_record && !closed.reported && leads_to(path.text(), reading.column)) {
        path.mark_reported();
        sink.missing(closed.line);
      }
    }
  }
}

}  // namespace firn::audit
