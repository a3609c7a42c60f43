// What the error numbers of the server and of the client library mean to firn.
#pragma once

#include <string_view>

#include "stores/sql/connection.hpp"

namespace firn {

/// After it the connection is of no more use, or another host may serve better.
bool ends_mysql_connection(unsigned number);
/// Waiting does not cure it.
bool is_lasting_mysql_error(unsigned number, std::string_view text);
SqlFailure classify_mysql_error(unsigned number);

}  // namespace firn
