#pragma once

#include <memory>

#include "stores/sql/connection.hpp"

namespace firn {

/// Checks a postgresql:// configuration; does not contact the server. Parameters are written `$1`.
/// Each statement is a transaction of its own and leaves nothing behind in the session, so a pooler
/// may send each to another backend. Part of firn::store_postgresql.
Result<std::unique_ptr<SqlConnection>> open_postgresql(const StoreConfig& config);

}  // namespace firn
