// The parts of read_column().
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/input/column_reader.hpp"
#include "tools/input/rows.hpp"
#include "tools/input/text_window.hpp"

namespace firn::input {

/// What the start of an input shows of one column.
struct Column {
  /// Empty without a header.
  std::string name;
  /// The strongest of its cells.
  Look look = Look::no;
};

struct Choice {
  std::size_t column = 0;
  std::optional<std::size_t> key;
};

/// The columns that the query asks for. An input with two readings is an Error that names them.
Result<Choice> choose_columns(const std::vector<Column>& columns, const ColumnQuery& query);

struct TableShape {
  Dialect dialect;
  std::size_t width = 1;
  Choice choice;
  /// Empty without a header.
  std::string heading;
  /// The bytes of the titles and the header.
  std::size_t header_size = 0;
};

/// Works out a table's shape from its start. `ended` says that the sample is all of it.
Result<TableShape> find_table_shape(std::string_view sample, bool ended, const ColumnQuery& query);

Result<Reading> read_table(TextWindow& window, const TableShape& shape, CellSink& sink);

/// Reads JSON documents and JSON lines; the window holds the sample. A column is a path of keys
/// joined by dots. Arrays add nothing to it, except that an array directly inside another is a row,
/// whose cells are numbered from 1.
Result<Reading> read_json(TextWindow& window, const ColumnQuery& query, CellSink& sink);

/// "id" of "user.id".
inline std::string_view last_key(std::string_view path) { return path.substr(path.rfind('.') + 1); }

}  // namespace firn::input
