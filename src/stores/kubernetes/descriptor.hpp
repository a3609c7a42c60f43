#pragma once

#include <firn/stores.hpp>

#include "lib/store/store_descriptor.hpp"

namespace firn {

inline constexpr StoreDescriptor kubernetes_descriptor{.name = "kubernetes",
                                                       .schemes = {"kubernetes"},
                                                       .client_package = "libcurl4",
                                                       .functions = {.open = kubernetes_store}};

}  // namespace firn
