#pragma once

#include <firn/stores.hpp>

#include "lib/store/store_descriptor.hpp"
#include "stores/postgresql/postgresql_connection.hpp"
#include "stores/postgresql/schema.hpp"

namespace firn {

inline constexpr StoreDescriptor postgresql_descriptor{
    .name = "postgresql",
    .schemes = {"postgresql", "postgres"},
    .client_package = "libpq5",
    .functions = {.open = postgresql_store,
                  .schema = [](std::string_view) -> Result<std::string> {
                    return std::string(postgresql_schema());
                  },
                  .connect_sql = open_postgresql}};

}  // namespace firn
