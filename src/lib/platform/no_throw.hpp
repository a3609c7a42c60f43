#pragma once

#include <exception>

#include <firn/error.hpp>

namespace firn {

/// The `internal` error for the exception being handled. Works even when memory has run out.
Error current_exception_error() noexcept;

/// Runs `body`, which returns a Result, and turns an exception into an Error.
template <typename Body>
auto no_throw(Body&& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    return current_exception_error();
  }
}

}  // namespace firn
