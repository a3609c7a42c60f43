// The one table of each SQL store: a statement without its semicolon. Keys and values compare byte
// by byte, which a swap depends on (I2).
#pragma once

#include <string_view>

namespace firn {

constexpr std::string_view mysql_schema() {
  return R"(CREATE TABLE IF NOT EXISTS firn_records (
  record_key VARBINARY(255) NOT NULL PRIMARY KEY,
  record_value VARBINARY(8192) NOT NULL
) ENGINE = InnoDB)";
}

constexpr std::string_view postgresql_schema() {
  return R"(CREATE TABLE IF NOT EXISTS firn_records (
  record_key text COLLATE "C" PRIMARY KEY,
  record_value text COLLATE "C" NOT NULL
))";
}

}  // namespace firn
