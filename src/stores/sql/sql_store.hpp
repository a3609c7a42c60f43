#pragma once

#include <memory>
#include <string_view>

#include "stores/sql/connection.hpp"

namespace firn {

/// A store's statements, with their parameters in the order given.
struct SqlDialect {
  std::string_view create_table;
  std::string_view read;         ///< key; gives the value
  std::string_view range;        ///< after, before; gives keys and values
  std::string_view insert;       ///< value, key; affects no row, or fails, if the key is there
  std::string_view update;       ///< value, key, expected value
  std::string_view directories;  ///< gives the first segment of every key, once
  std::string_view now;          ///< gives Unix microseconds
};

std::unique_ptr<Store> make_sql_store(std::unique_ptr<SqlConnection> connection,
                                      const SqlDialect& dialect);

}  // namespace firn
