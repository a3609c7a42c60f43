#pragma once

#include <firn/stores.hpp>

#include "lib/store/store_descriptor.hpp"

namespace firn {

inline constexpr StoreDescriptor zookeeper_descriptor{.name = "zookeeper",
                                                      .schemes = {"zookeeper"},
                                                      .client_package = "libzookeeper-mt2",
                                                      .has_nodes = true,
                                                      .functions = {.open = zookeeper_store}};

}  // namespace firn
