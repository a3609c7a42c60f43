// A module is a shared object in lib/firn/ that firn loads at first use, so that a program pays
// only for the client libraries that it needs. It has its own copy of what it calls in firn::core,
// and so takes no symbol from whoever loads it.
#pragma once

#include <string_view>

#include <firn/result.hpp>
#include <firn/version.hpp>

namespace firn {

/// The one symbol of a module. Every version must be able to read every other's.
struct ModuleEntry {
  std::string_view (*version)() noexcept;
  const void* contents;
};

/// The contents of the module NAME.so, which then stays loaded. It is sought only beside the
/// library or program that holds this code, and must be of the same version.
Result<const void*> load_module(std::string_view name);

}  // namespace firn

/// Makes the shared object a module whose contents are this object.
#define FIRN_MODULE(object) \
  extern "C" FIRN_API constinit const firn::ModuleEntry firn_module { firn::version, &(object) }
