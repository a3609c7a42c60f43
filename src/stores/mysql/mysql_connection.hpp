#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "stores/sql/connection.hpp"

namespace firn {

/// For MySQL and MariaDB; part of firn::store_mysql. Parameters are written `?`.
class MysqlConnection : public SqlConnection {
 public:
  /// Checks a mysql:// configuration; does not contact the server.
  static Result<std::unique_ptr<MysqlConnection>> open(const StoreConfig& config);

  /// Makes sure of a connection, as execute() does.
  virtual Result<void> connect(Deadline deadline) = 0;
  /// Rises with every new connection: what was learnt of the server before may no longer hold.
  virtual std::uint64_t session() const = 0;

  /// Runs `body` in a transaction, and commits if it succeeds. Its statements all go over one
  /// connection, and all fail once one has. After a failure last_failure() tells of its cause.
  virtual Result<void> transaction(const std::function<Result<void>()>& body,
                                   Deadline deadline) = 0;

  /// The server's or the client library's number for last_failure(); 0 if it has none.
  virtual unsigned last_error_number() const = 0;
};

}  // namespace firn
