#pragma once

#include <firn/stores.hpp>

#include "lib/store/store_descriptor.hpp"

namespace firn {

inline constexpr StoreDescriptor etcd_descriptor{.name = "etcd",
                                                 .schemes = {"etcd", "etcds"},
                                                 .client_package = "libcurl4",
                                                 .functions = {.open = etcd_store}};

}  // namespace firn
