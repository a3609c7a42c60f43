#pragma once

#include <string_view>

namespace firn {

/// Without its semicolon. Keys and values compare byte by byte, which a swap depends on (I2).
constexpr std::string_view postgresql_schema() {
  return R"(CREATE TABLE IF NOT EXISTS firn_records (
  record_key text COLLATE "C" PRIMARY KEY,
  record_value text COLLATE "C" NOT NULL
))";
}

}  // namespace firn
