#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/audit/input/column_reader.hpp"

namespace firn::audit {

/// What the start of an input shows of one column.
struct ColumnSample {
  /// Empty without a header.
  std::string name;
  /// The cells that are not null, those of them that are values, and the typical ones of those.
  std::size_t cells = 0;
  std::size_t values = 0;
  std::size_t typical = 0;

  void add(std::string_view cell, const ColumnQuery& query);
};

/// Whether a heading is `wanted`, or a JSON path that ends in it. Case does not matter.
bool answers_to(std::string_view heading, std::string_view wanted);

/// The index of the column that the query names, or else of the only one that fits.
Result<std::size_t> choose_column(const std::vector<ColumnSample>& columns,
                                  const ColumnQuery& query);

}  // namespace firn::audit
