#pragma once

#include "tools/audit/input/column_reader.hpp"
#include "tools/audit/input/text_window.hpp"

namespace firn::audit {

bool starts_like_json(std::string_view sample);

/// read_column() for JSON documents and JSON lines. The window holds the sample. A column is a path
/// of keys joined by dots. Arrays add nothing to it, except that an array directly inside another
/// is a row, whose cells are numbered from 1.
Result<Reading> read_json(TextWindow& window, const ColumnQuery& query, CellSink& sink);

}  // namespace firn::audit
