#pragma once

#include <firn/stores.hpp>

#include "lib/store/store_descriptor.hpp"

namespace firn {

inline constexpr StoreDescriptor sqlite_descriptor{.name = "sqlite",
                                                   .schemes = {"sqlite"},
                                                   .client_package = "libsqlite3-0",
                                                   .embedded = true,
                                                   .functions = {.open = sqlite_store}};

}  // namespace firn
