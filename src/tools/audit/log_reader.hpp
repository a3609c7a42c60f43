#pragma once

#include <string>

#include "input/column_reader.hpp"

namespace firn::audit {

/// Gives the sink each match of a regular expression, in RE2's syntax, in each line: the first
/// group that took part in it if the pattern has groups, else the whole match.
Result<input::Reading> read_matches(ByteSource source, const std::string& pattern,
                                    input::CellSink& sink);

}  // namespace firn::audit
