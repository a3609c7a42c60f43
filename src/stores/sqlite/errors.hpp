#pragma once

#include <fmt/core.h>

#include <chrono>
#include <string_view>

#include <firn/error.hpp>

#include "lib/text/strings.hpp"

namespace firn::sqlite {

/// A failure of the store at `path` that a person must mend.
inline Error unusable(std::string_view path, std::string_view why) {
  return {ErrorCode::store_unavailable, fmt::format("the store {} {}", printable(path), why)};
}

/// The same, with the cure for a damaged file.
inline Error damaged(std::string_view path, std::string_view why) {
  return unusable(path, fmt::format("is damaged ({}), and firn will not replace it: restore it or "
                                    "move it away, then run `firn recover`",
                                    printable(why)));
}

/// A failure that may pass.
inline Error busy(std::string_view path, std::string_view why) {
  return unusable(path, why).with_retry_after(std::chrono::seconds(1));
}

}  // namespace firn::sqlite
