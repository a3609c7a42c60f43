#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>

#include "stores/postgresql/postgresql_connection.hpp"
#include "stores/sql/sql_config.hpp"

namespace firn {

/// One connection through libpq's non-blocking calls. Once broken, it stays so.
class PostgresqlLink {
 public:
  static Result<std::unique_ptr<PostgresqlLink>> connect(const SqlConfig& config,
                                                         const Endpoint& endpoint,
                                                         const std::string& address,
                                                         Deadline deadline);
  PostgresqlLink() = default;
  PostgresqlLink(const PostgresqlLink&) = delete;
  PostgresqlLink& operator=(const PostgresqlLink&) = delete;

  /// Runs the statement only if the server is a durable primary, in one round trip.
  Result<SqlResult> execute(std::string_view sql, const SqlParameters& parameters,
                            Deadline deadline, Isolation isolation = Isolation::as_configured);

  /// The SQLSTATE of the latest failure, if the server gave one.
  const std::string& state() const { return state_; }
  bool broken() const { return broken_; }
  int socket() const { return PQsocket(handle_.get()); }

 private:
  using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

  Result<void> open(const SqlConfig& config, const Endpoint& endpoint, const std::string& address,
                    Deadline deadline);
  bool send(std::string_view sql, const SqlParameters& parameters);
  Result<Reply> receive(Deadline deadline);
  Error refusal(const PGresult* reply);
  Error broken_by(Error error);
  Error library_failure();

  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
  std::string preamble_;
  std::string state_;
  bool broken_ = false;
  bool replication_wait_cancelled_ = false;
};

}  // namespace firn
