#pragma once

#include "tools/audit/input/column_reader.hpp"
#include "tools/audit/input/text_window.hpp"

namespace firn::audit {

/// read_column() for everything but JSON. The window holds the sample.
Result<Reading> read_table(TextWindow& window, const ColumnQuery& query, CellSink& sink);

}  // namespace firn::audit
