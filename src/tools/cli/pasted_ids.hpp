#pragma once

#include <string_view>
#include <vector>

#include <firn/result.hpp>

namespace firn::cli {

/// The ids on a line as people paste them: among spaces, quotes, commas and brackets, or as the
/// "id" members of JSON objects. The pieces are not checked.
Result<std::vector<std::string_view>> split_pasted_ids(std::string_view line);

}  // namespace firn::cli
