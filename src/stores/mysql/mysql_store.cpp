#include <firn/stores.hpp>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "stores/mysql/mysql_connection.hpp"
#include "stores/mysql/schema.hpp"
#include "stores/sql/sql_store.hpp"

namespace firn {

Result<std::unique_ptr<Store>> mysql_store(const StoreConfig& config) {
  static constexpr SqlDialect dialect{
      .create_table = mysql_schema(),
      .read = "SELECT record_value FROM firn_records WHERE record_key = ?",
      .range =
          "SELECT record_key, record_value FROM firn_records "
          "WHERE record_key > ? AND record_key < ?",
      .insert = "INSERT INTO firn_records (record_value, record_key) VALUES (?, ?)",
      .update =
          "UPDATE firn_records SET record_value = ? WHERE record_key = ? AND record_value = ?",
      .directories = "SELECT DISTINCT SUBSTRING_INDEX(record_key, '/', 1) FROM firn_records",
      // Not UNIX_TIMESTAMP(NOW()), which is ambiguous in the hour that summer time ends.
      .now = "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6))"};
  return no_throw([&]() -> Result<std::unique_ptr<Store>> {
    auto connection = FIRN_TRY(MysqlConnection::open(config));
    return make_sql_store(std::move(connection), dialect);
  });
}

}  // namespace firn
