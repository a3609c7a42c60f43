#include "stores/postgresql/postgresql_connection.hpp"

#include "lib/platform/try.hpp"
#include "stores/net/hosts.hpp"
#include "stores/net/waiting.hpp"
#include "stores/postgresql/postgresql_link.hpp"

namespace firn {
namespace {

SqlFailure classify_sqlstate(std::string_view state) {
  if (state == "23505") return SqlFailure::duplicate_key;
  if (state == "42P01") return SqlFailure::missing_table;
  if (state == "40001" || state == "40P01" || state == "55P03") return SqlFailure::contention;
  return SqlFailure::other;
}

class PostgresqlSession final : public SqlConnection {
 public:
  explicit PostgresqlSession(SqlConfig config) : config_(std::move(config)), hosts_(config_) {}

  Result<SqlResult> execute(std::string_view sql, const SqlParameters& parameters,
                            Deadline deadline) override {
    failure_ = SqlFailure::not_sent;
    FIRN_TRY(connect(deadline));
    failure_ = SqlFailure::none;
    auto result = link_->execute(sql, parameters, deadline);
    if (result) return result;
    const Error error = hosts_.blame(result.error());
    failure_ = link_->broken() ? SqlFailure::unknown : classify_sqlstate(link_->state());
    if (link_->broken()) {
      link_.reset();
      hosts_.move_on();
    }
    return error;
  }

  SqlFailure last_failure() const override { return failure_; }

 private:
  Result<void> connect(Deadline deadline) {
    if (link_ && !is_stale(link_->socket())) return {};
    link_.reset();
    config_.reread_password();
    return hosts_.connect(
        [&](const Endpoint& endpoint, const std::string& address, Deadline share) {
          auto link = std::make_unique<PostgresqlLink>();
          auto outcome = link->connect(config_, endpoint, address, share);
          if (outcome) outcome = check_fitness(*link, share);
          if (outcome) link_ = std::move(link);
          return outcome;
        },
        deadline);
  }

  Result<void> check_fitness(PostgresqlLink& link, Deadline deadline) const {
    const auto found = FIRN_TRY(link.execute(
        "SELECT current_setting('transaction_read_only'), current_setting('fsync')", {}, deadline));
    const auto& row = found.rows.at(0);
    if (row[0] != "off") return read_only_server();
    if (row[1] != "on") return config_.tolerate_lossy("fsync = off", "turn it on");
    return {};
  }

  SqlConfig config_;
  Hosts hosts_;
  std::unique_ptr<PostgresqlLink> link_;
  SqlFailure failure_ = SqlFailure::none;
};

}  // namespace

Result<std::unique_ptr<SqlConnection>> open_postgresql(const StoreConfig& config) {
  auto checked = FIRN_TRY(
      SqlConfig::from(config, {"PostgreSQL", {"postgresql", "postgres"}, 5432, {"sslmode"}}));
  return std::make_unique<PostgresqlSession>(std::move(checked));
}

}  // namespace firn
