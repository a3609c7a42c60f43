#include "tools/audit/input/table_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/audit/input/table_shape.hpp"

namespace firn::audit {
namespace {

/// Hands each row's cell to the sink, or says what is wrong with the row.
class RowHandler {
 public:
  RowHandler(const TableShape& shape, CellSink& sink) : shape_(shape), sink_(sink) {}

  void handle(const Row& row, std::uint64_t line) {
    const bool continuation = wrapped_;
    wrapped_ = shape_.dialect.drawing && std::ranges::any_of(row.cells, is_wrapped);

    const bool present = shape_.column < row.cells.size();
    const bool shifted = shape_.column > 0 && has_extra_cells(row);
    const std::string_view cell = present ? unwrap(row.cells[shape_.column]) : "";
    if (row.lines > 1 && present) {
      if (may_swallow_rows(row)) {
        sink_.malformed(row.text, "has a quotation mark that may hide rows; export it as CSV",
                        line);
      }
      const auto offset = row.cells[shape_.column].data() - row.text.data();
      line += count_line_ends(row.text.substr(0, static_cast<std::size_t>(offset)));
    }
    if (present && !shifted && sink_.take(cell, line)) return;

    if (is_decoration(row.text) || (continuation && cell.empty())) return;
    if (row.blank()) {
      sink_.blank(line);
    } else if (!present || shifted) {
      sink_.malformed(
          row.text,
          fmt::format("has {} cells where other rows have {}", row.cells.size(), shape_.width),
          line);
    } else if (is_null(cell)) {
      sink_.missing(line);
    } else if (cell != shape_.heading) {  // Exports that were joined repeat their header.
      sink_.not_a_value(cell, line);
    }
  }

 private:
  /// psql marks a cell that goes on in the next line.
  static bool is_wrapped(std::string_view cell) {
    return cell.ends_with('+') || cell.ends_with("↵");
  }

  /// A delimiter that was not quoted moves the cells after it.
  bool has_extra_cells(const Row& row) const {
    for (std::size_t i = shape_.width; i < row.cells.size(); ++i) {
      if (!trim(row.cells[i]).empty()) return true;
    }
    return false;
  }

  /// Many TSV writers quote nothing, so two stray marks can look like one cell of several lines.
  bool may_swallow_rows(const Row& row) const {
    return shape_.dialect.delimiter == '\t' && std::ranges::any_of(row.cells, [&](auto cell) {
             return count_line_ends(cell) > 0 &&
                    static_cast<std::size_t>(std::ranges::count(cell, '\t')) + 1 >= shape_.width;
           });
  }

  const TableShape& shape_;
  CellSink& sink_;
  bool wrapped_ = false;
};

Reading describe_shape(const TableShape& shape) {
  Reading reading{.format = "CSV", .column = shape.heading, .header_lines = shape.header_lines};
  if (shape.dialect.delimiter == '\t') reading.format = "TSV";
  if (shape.dialect.delimiter == '\n') reading.format = shape.dialect.drawing ? "table" : "lines";
  if (shape.heading.empty() && shape.width > 1) reading.column = std::to_string(shape.column + 1);
  return reading;
}

}  // namespace

Result<Reading> read_table(TextWindow& window, const ColumnQuery& query, CellSink& sink) {
  const auto shape = FIRN_TRY(find_table_shape(window.text(), window.ended(), query));
  window.consume(shape.header_size);

  const bool bare_list = shape.dialect.delimiter == '\n' && !shape.dialect.drawing;
  RowHandler handler(shape, sink);
  Row row;
  for (std::uint64_t line = shape.header_lines + 1;;) {
    if (bare_list) {
      const auto taken = sink.take_lines(window.text(), line);
      window.consume(taken.bytes);
      line += taken.lines;
    }
    if (window.text().empty() && window.ended()) return describe_shape(shape);

    if (split_row(window.text(), window.ended(), shape.dialect, row)) {
      handler.handle(row, line);
      window.consume(row.size);
      line += row.lines;
    } else if (window.full()) {
      return invalid(fmt::format("line {}: the row is over {} MiB; export only the column of {}",
                                 line, TextWindow::max_size >> 20, query.contents));
    } else if (auto grown = window.grow(); !grown) {
      return grown.error();
    }
  }
}

}  // namespace firn::audit
