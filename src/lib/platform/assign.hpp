#pragma once

#include <utility>

#include <firn/result.hpp>

namespace firn {

/// Moves a result's value into `target`, or passes its error on.
template <typename Target, typename T>
Result<void> assign(Target& target, Result<T> result) {
  if (!result) return result.error();
  target = std::move(*result);
  return {};
}

}  // namespace firn
