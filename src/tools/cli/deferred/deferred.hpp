// libcurl and libpq bring some thirty libraries with them, and loading those takes longer than all
// else that `firn next` does. So the command defines the few functions that firn calls, and each
// loads its library when it is first called. A call that is missing here only brings the cost back:
// the linker then keeps the library.
#pragma once

#include <dlfcn.h>

#include <cstdlib>

#include "tools/cli/output.hpp"

namespace firn::cli {

/// Ends the process if the library is missing, as the loader would have.
inline void* deferred_symbol(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW);
  void* const symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol != nullptr) return symbol;
  print_error({ErrorCode::internal,
               std::string("cannot load ") + name + " from " + library + ": install that library"});
  std::_Exit(1);
}

}  // namespace firn::cli

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and whole lists.
#define FIRN_REAL(library, name) \
  static const auto real =       \
      reinterpret_cast<decltype(&name)>(firn::cli::deferred_symbol(library, #name))

#define FIRN_DEFER(library, Returns, name, parameters, arguments) \
  Returns name parameters {                                       \
    FIRN_REAL(library, name);                                     \
    return real arguments;                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)
