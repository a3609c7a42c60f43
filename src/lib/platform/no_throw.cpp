#include "lib/platform/no_throw.hpp"

#include <new>

namespace firn {
namespace {

// Made in advance, since making it takes memory.
const Error out_of_memory(ErrorCode::internal, "out of memory");

}  // namespace

Error current_exception_error() noexcept {
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      return out_of_memory;
    } catch (const std::exception& exception) {
      return {ErrorCode::internal, exception.what()};
    } catch (...) {
      return {ErrorCode::internal, "an unknown exception"};
    }
  } catch (...) {
    return out_of_memory;
  }
}

}  // namespace firn
