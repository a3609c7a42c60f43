#pragma once

#include <utility>

#include <firn/result.hpp>

namespace firn::detail {

template <typename T>
T take_value(Result<T>& result) {
  return std::move(*result);
}

inline void take_value(Result<void>& /*result*/) {}

}  // namespace firn::detail

/// Gives the value of a Result, or returns its error from the enclosing function:
///
///   const Layout layout = FIRN_TRY(Layout::parse(text));
///
/// Use it as a whole statement, initialiser or assigned value. Inside a braced list, g++ 12 would
/// leak the members that were already built when it returns.
#define FIRN_TRY(...)                           \
  __extension__({                               \
    auto firn_tried = (__VA_ARGS__);            \
    if (!firn_tried) return firn_tried.error(); \
    ::firn::detail::take_value(firn_tried);     \
  })
