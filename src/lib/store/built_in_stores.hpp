#pragma once

#include <string_view>

#include <firn/sequence_options.hpp>
#include <firn/store.hpp>

namespace firn {

/// The factory for a URL, among the stores that are linked in: none in firn::core.
Result<StoreFactory> built_in_store_factory(std::string_view url);

/// The factory for existing tables, if the MySQL store is linked in.
Result<TableFactory> built_in_table_factory();

}  // namespace firn
