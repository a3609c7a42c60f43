// Finds a store by its URL or by what it can do.
#pragma once

#include <string>
#include <string_view>

#include "lib/store/store_descriptor.hpp"

namespace firn {

/// Null if no store has the URL's scheme. Loads nothing, and knows stores that were not built.
const StoreDescriptor* describe_store(std::string_view url);

/// The code of the URL's store. Loads its module, if it is one. firn::core has no store's code.
Result<const StoreFunctions*> load_store(std::string_view url);
Result<StoreFactory> built_in_store_factory(std::string_view url);
/// The factory of the store that reads existing tables.
Result<TableFactory> built_in_table_factory();

/// Calls the factory of the store with this scheme, whatever the configuration's URL says.
Result<std::unique_ptr<Store>> open_store_as(std::string_view scheme, const StoreConfig& config);

/// The URL of the embedded store in the file at `path`.
std::string embedded_url(std::string_view path);

}  // namespace firn
