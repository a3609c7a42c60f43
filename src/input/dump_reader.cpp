// The COPY block that pg_dump writes for a table's rows.
#include <fmt/format.h>

#include <algorithm>

#include "input/formats.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::input {
namespace {

bool opens_copy(std::string_view line) {
  return line.starts_with("COPY ") && to_lower(trim(line)).ends_with(" from stdin;");
}

/// Those of `COPY orders (id, "createdAt") FROM stdin;`.
std::vector<Column> copied_columns(std::string_view line) {
  std::vector<Column> columns;
  const std::size_t open = line.find('(');
  if (open == std::string_view::npos) return columns;
  for (const auto name : split(line.substr(open + 1, line.rfind(')') - open - 1), ',')) {
    columns.push_back({std::string(unwrap(name))});
  }
  return columns;
}

/// A cell's text, or nothing for NULL.
std::string unescape_copied(std::string_view cell) {
  constexpr std::string_view letters = "bfnrtv";
  constexpr std::string_view meanings = "\b\f\n\r\t\v";
  std::string text;
  for (std::size_t at = 0; at < cell.size() && cell != "\\N"; ++at) {
    const bool escaped = cell[at] == '\\' && at + 1 < cell.size();
    if (escaped) ++at;
    const std::size_t letter = escaped ? letters.find(cell[at]) : std::string_view::npos;
    text += letter == std::string_view::npos ? cell[at] : meanings[letter];
  }
  return text;
}

class DumpReader {
 public:
  DumpReader(TextWindow& window, CellSink& sink)
      : lines_(
            [&window](std::span<char> buffer) -> Result<std::size_t> {
              FIRN_TRY(window.fill(1));
              const std::size_t count = window.text().copy(buffer.data(), buffer.size());
              window.consume(count);
              return count;
            },
            TextWindow::max_size),
        sink_(sink) {}

  Result<Reading> read(const ColumnQuery& query) {
    const std::string opening = FIRN_TRY(next_copy());
    if (opening.empty()) return invalid("the dump has no COPY block; make it without --inserts");
    Reading reading{.format = "dump", .header_lines = lines_.line_number()};
    line_ = reading.header_lines;
    columns_ = copied_columns(opening);

    const auto sample = FIRN_TRY(sample_rows(query));
    if (!columns_.empty()) {
      choice_ = FIRN_TRY(choose_columns(columns_, query));
      reading.column = columns_[choice_.column].name;
    }
    for (const std::string& row : sample) FIRN_TRY(give(row));
    while (!closed_) {
      const std::string_view row = FIRN_TRY(next_row());
      if (!closed_) FIRN_TRY(give(row));
    }

    const std::string another = FIRN_TRY(next_copy());
    if (another.empty()) return reading;
    return invalid(fmt::format("line {}: the dump holds a second table; dump one, with --table",
                               lines_.line_number()));
  }

 private:
  /// Empty if there is none.
  Result<std::string> next_copy() {
    for (;;) {
      const auto line = FIRN_TRY(lines_.next_line());
      if (!line || opens_copy(*line)) return std::string(line.value_or(""));
    }
  }

  Result<std::string_view> next_row() {
    const auto line = FIRN_TRY(lines_.next_line());
    if (!line) return invalid("the COPY block has no \\. at its end, so it was cut short");
    closed_ = *line == "\\.";
    return *line;
  }

  Result<std::vector<std::string>> sample_rows(const ColumnQuery& query) {
    std::vector<std::string> rows;
    for (std::size_t size = 0; rows.size() < sampled_rows && size < sample_size;) {
      const std::string_view row = FIRN_TRY(next_row());
      if (closed_) break;
      size += rows.emplace_back(row).size();
      const auto cells = split(row, '\t');
      if (columns_.empty()) columns_.resize(cells.size());
      for (std::size_t i = 0; i < std::min(cells.size(), columns_.size()); ++i) {
        const std::string text = unescape_copied(cells[i]);
        columns_[i].look = std::max(columns_[i].look, query.look(unwrap(text)));
      }
    }
    return rows;
  }

  Result<void> give(std::string_view row) {
    ++line_;
    const auto cells = split(row, '\t');
    if (cells.size() != columns_.size()) {
      return sink_.take(
          {Cell::Kind::malformed, row, line_, {}, wrong_width(cells.size(), columns_.size())});
    }
    const std::string cell = unescape_copied(cells[choice_.column]);
    const std::string key = choice_.key ? unescape_copied(cells[*choice_.key]) : "";
    const std::string_view text = unwrap(cell);
    return sink_.take({is_null(text) ? Cell::Kind::missing : Cell::Kind::value, text, line_, key});
  }

  LineReader lines_;
  CellSink& sink_;
  std::vector<Column> columns_;
  Choice choice_;
  /// Of the row that was given last.
  std::uint64_t line_ = 0;
  bool closed_ = false;
};

}  // namespace

bool is_dump(std::string_view sample) {
  if (!sample.starts_with("COPY ") && !sample.starts_with("--") && !sample.starts_with("SET ")) {
    return false;
  }
  return std::ranges::any_of(split(sample, '\n'), [](std::string_view line) {
    return opens_copy(line) || line.starts_with("-- PostgreSQL database dump");
  });
}

Result<Reading> read_dump(TextWindow& window, const ColumnQuery& query, CellSink& sink) {
  return DumpReader(window, sink).read(query);
}

}  // namespace firn::input
