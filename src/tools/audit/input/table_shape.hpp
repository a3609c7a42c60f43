#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tools/audit/input/column_reader.hpp"
#include "tools/audit/input/rows.hpp"

namespace firn::audit {

struct TableShape {
  Dialect dialect;
  /// How many cells a row has, and which of them is read.
  std::size_t width = 1;
  std::size_t column = 0;
  /// Empty without a header.
  std::string heading;
  /// The titles and the header.
  std::size_t header_size = 0;
  std::uint64_t header_lines = 0;
};

/// Works out a table's shape from its start. `ended` says that the sample is all of it.
Result<TableShape> find_table_shape(std::string_view sample, bool ended, const ColumnQuery& query);

}  // namespace firn::audit
