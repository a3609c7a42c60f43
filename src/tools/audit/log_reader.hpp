#pragma once

#include <string>

#include "tools/input/column_reader.hpp"

namespace firn::audit {

/// Gives the sink each match of a POSIX extended regular expression in each line: the first group
/// if the pattern has one, else the whole match.
Result<input::Reading> read_matches(ByteSource source, const std::string& pattern,
                                    input::CellSink& sink);

}  // namespace firn::audit
