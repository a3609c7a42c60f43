#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <firn/options.hpp>

#include "stores/sql/connection.hpp"

namespace firn::sql {

/// What the view firn.installation says.
struct Installation {
  std::uint64_t version = 0;
  std::string namespace_name;
  Layout layout;
  std::uint64_t worker = 0;
  std::string token;
  /// No id has a later time; empty before the first id.
  std::optional<Timestamp> highest;
};

/// A PostgreSQL database that has firn.next_id(), or is to get it. Calls block, to a deadline.
class Database {
 public:
  /// `address` has the database's URL as its store. Does not contact the server.
  static Result<Database> open(const Options& address);

  Result<std::optional<Installation>> installation();
  /// Tells it from its copies by dump or template, but not from copies of its files. A standby has
  /// its primary's.
  Result<std::string> identity();
  /// How far its clock is ahead of this host's, beyond what the round trip leaves in doubt.
  Result<std::chrono::milliseconds> clock_lead();
  /// Fails unless the role may make or change the functions.
  Result<void> check_may_install();
  /// Fails if firn.next_id() refuses here, as in a copy.
  Result<void> check_is_original();
  Result<void> run(std::string_view script);
  Result<SqlResult> execute(std::string_view statement, const SqlParameters& parameters,
                            Deadline deadline) {
    return connection_->execute(statement, parameters, deadline);
  }

 private:
  explicit Database(std::unique_ptr<SqlConnection> connection)
      : connection_(std::move(connection)) {}

  /// The only row of a query; NULL is empty.
  Result<std::vector<std::string>> row_of(std::string_view query, std::size_t columns);

  std::unique_ptr<SqlConnection> connection_;
};

}  // namespace firn::sql
