#pragma once

#include <string_view>

namespace firn {

/// Without its semicolon. Keys and values compare byte by byte, which a swap depends on (I2).
constexpr std::string_view mysql_schema() {
  return R"(CREATE TABLE IF NOT EXISTS firn_records (
  record_key VARBINARY(255) NOT NULL PRIMARY KEY,
  record_value VARBINARY(8192) NOT NULL
) ENGINE = InnoDB)";
}

}  // namespace firn
