#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>

#include "stores/sql/connection.hpp"
#include "stores/sql/sql_config.hpp"

namespace firn {

/// One connection through libpq's non-blocking calls. Once broken, it stays so.
class PostgresqlLink {
 public:
  PostgresqlLink() = default;
  PostgresqlLink(const PostgresqlLink&) = delete;
  PostgresqlLink& operator=(const PostgresqlLink&) = delete;

  Result<void> connect(const SqlConfig& config, const Endpoint& endpoint,
                       const std::string& address, Deadline deadline);
  Result<SqlResult> execute(std::string_view sql, const SqlParameters& parameters,
                            Deadline deadline);

  /// The SQLSTATE of the latest failure, if the server gave one.
  const std::string& state() const { return state_; }
  bool broken() const { return broken_; }
  int socket() const { return PQsocket(handle_.get()); }

 private:
  using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

  bool send(std::string_view sql, const SqlParameters& parameters);
  Result<Reply> receive(Deadline deadline);
  Error refusal(const PGresult* reply);
  Error broken_by(Error error);
  Error library_failure();

  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
  std::string state_;
  bool broken_ = false;
  bool replication_wait_cancelled_ = false;
};

}  // namespace firn
