// Which schema holds firn_records. The catalogue decides, and not the session's search path: roles
// whose paths differ must still share one table, or their ids could meet.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "stores/postgresql/postgresql_connection.hpp"

namespace firn {

/// What `firn init --print-sql` prints, without the last semicolon. The URL need not be whole.
Result<std::string> postgresql_schema_for(std::string_view url);

class TableFinder {
 public:
  static Result<TableFinder> from(const SqlConfig& config);

  /// Looks at the catalogue, and refuses a table that is not safe to use. A table once found stays
  /// the choice for as long as it exists.
  Result<void> look(PostgresqlConnection& connection, Deadline deadline);
  /// Makes the table, unless a look would find one.
  Result<SqlResult> create(PostgresqlConnection& connection, Deadline deadline) const;

  /// Qualified and quoted for a statement; empty if the latest look found none.
  const std::string& table() const { return table_; }
  /// The same as a string constant.
  const std::string& literal() const { return literal_; }
  /// Set while the database has another table that nodes with this URL might use.
  const std::optional<std::string>& split() const { return split_; }

 private:
  /// From `schema`: a table there beats any other.
  std::string named_schema_;
  /// From `separate_store`: the table may be made although another schema has one.
  bool separate_ = false;
  /// From JDBC's `currentSchema`: it stands in for the search path when the table is made.
  std::string home_schema_;
  std::string table_;
  std::string literal_;
  std::optional<std::string> split_;
};

}  // namespace firn
