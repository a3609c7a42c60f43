#include <firn/stores.hpp>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "stores/postgresql/postgresql_connection.hpp"
#include "stores/postgresql/schema.hpp"
#include "stores/sql/sql_store.hpp"

namespace firn {

Result<std::unique_ptr<Store>> postgresql_store(const StoreConfig& config) {
  static constexpr SqlDialect dialect{
      .create_table = postgresql_schema(),
      .read = "SELECT record_value FROM firn_records WHERE record_key = $1",
      .range =
          "SELECT record_key, record_value FROM firn_records "
          "WHERE record_key > $1 AND record_key < $2",
      .insert =
          "INSERT INTO firn_records (record_value, record_key) VALUES ($1, $2) "
          "ON CONFLICT (record_key) DO NOTHING",
      .update =
          "UPDATE firn_records SET record_value = $1 WHERE record_key = $2 AND record_value = $3",
      .directories = "SELECT DISTINCT split_part(record_key, '/', 1) FROM firn_records",
      .now = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint"};
  return no_throw([&]() -> Result<std::unique_ptr<Store>> {
    auto connection = FIRN_TRY(open_postgresql(config));
    return make_sql_store(std::move(connection), dialect);
  });
}

}  // namespace firn
