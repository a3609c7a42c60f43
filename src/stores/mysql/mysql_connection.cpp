#include "stores/mysql/mysql_connection.hpp"

#include <mysqld_error.h>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "stores/mysql/mysql_link.hpp"
#include "stores/net/hosts.hpp"
#include "stores/net/waiting.hpp"

namespace firn {
namespace {

SqlFailure classify_mysql_error(unsigned number) {
  switch (number) {
    case ER_DUP_ENTRY:
      return SqlFailure::duplicate_key;
    case ER_NO_SUCH_TABLE:
      return SqlFailure::missing_table;
    case ER_LOCK_DEADLOCK:
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_CHECKREAD:
      return SqlFailure::contention;
    default:
      return SqlFailure::other;
  }
}

class MysqlSession final : public MysqlConnection {
 public:
  explicit MysqlSession(SqlConfig config) : config_(std::move(config)), hosts_(config_) {}

  Result<void> connect(Deadline deadline) override {
    // After a deadlock, or on a new connection, the rest of a transaction would run outside it.
    if (in_transaction_) {
      if (link_ && !transaction_failed_) return {};
      return hosts_.blame(passing_failure("the transaction has failed"));
    }
    if (link_ && !is_stale(link_->socket())) return {};
    link_.reset();
    config_.reread_password();
    auto connected =
        hosts_.connect([&](const Endpoint& endpoint, const std::string& address,
                           Deadline share) { return connect_to(endpoint, address, share); },
                       deadline);
    if (!connected) {
      failure_ = SqlFailure::not_sent;
      error_number_ = 0;
    }
    return connected;
  }

  Result<SqlResult> execute(std::string_view sql, const SqlParameters& parameters,
                            Deadline deadline) override {
    FIRN_TRY(connect(deadline));
    return settle(link_->execute(sql, parameters, deadline));
  }

  Result<void> transaction(const std::function<Result<void>()>& body, Deadline deadline) override {
    FIRN_TRY(command("START TRANSACTION", deadline));
    in_transaction_ = true;
    auto outcome = no_throw(body);
    if (outcome) outcome = command("COMMIT", deadline);
    in_transaction_ = false;
    if (!outcome && link_ && !link_->command("ROLLBACK", deadline)) link_.reset();
    return outcome;
  }

  std::uint64_t session() const override { return session_; }
  SqlFailure last_failure() const override { return failure_; }
  unsigned last_error_number() const override { return error_number_; }

 private:
  Result<void> command(std::string_view sql, Deadline deadline) {
    FIRN_TRY(connect(deadline));
    return settle(link_->command(sql, deadline));
  }

  Result<void> connect_to(const Endpoint& endpoint, const std::string& address, Deadline deadline) {
    auto link = FIRN_TRY(MysqlLink::connect(config_, endpoint, address, deadline));
    // With autocommit off, an acknowledged write would not be committed (I1). The server goes on
    // waiting for a lock after its client has left, so those waits are kept short.
    FIRN_TRY(link->command(
        "SET SESSION autocommit = 1, completion_type = 0, innodb_lock_wait_timeout = 5, "
        "lock_wait_timeout = 5",
        deadline));
    FIRN_TRY(check_fitness(*link, deadline));
    link_ = std::move(link);
    ++session_;
    return {};
  }

  Result<void> check_fitness(MysqlLink& link, Deadline deadline) const {
    const auto found = FIRN_TRY(
        link.execute("SELECT CONCAT(@@global.read_only), @@global.innodb_flush_log_at_trx_commit, "
                     "CONCAT(@@global.log_bin), @@global.sync_binlog",
                     {}, deadline));
    const auto value = [&](std::size_t i) { return found.rows.at(0).at(i).value_or(""); };
    const auto is_off = [&](std::size_t i) { return value(i) == "0" || value(i) == "OFF"; };
    if (!is_off(0)) return read_only_server();

    const std::string flush = value(1);
    if (flush == "3") return {};  // MariaDB then syncs each commit whatever the binary log does.
    if (flush != "1") {
      return config_.tolerate_lossy("innodb_flush_log_at_trx_commit = " + flush, "set it to 1");
    }
    // With a binary log, recovery rolls back the last commits unless it finds them in that log.
    if (is_off(2) || value(3) == "1") return {};
    return config_.tolerate_lossy("the binary log on and sync_binlog = " + value(3),
                                  "set sync_binlog to 1");
  }

  template <typename T>
  Result<T> settle(Result<T> result) {
    error_number_ = result ? 0 : link_->error_number();
    failure_ = result ? SqlFailure::none : classify_mysql_error(error_number_);
    if (!result) result = hosts_.blame(result.error());
    if (link_->broken()) {
      if (!result) failure_ = SqlFailure::unknown;
      link_.reset();
      hosts_.move_on();
    }
    transaction_failed_ = in_transaction_ && !result;
    return result;
  }

  SqlConfig config_;
  Hosts hosts_;
  std::unique_ptr<MysqlLink> link_;
  std::uint64_t session_ = 0;
  bool in_transaction_ = false;
  bool transaction_failed_ = false;
  SqlFailure failure_ = SqlFailure::none;
  unsigned error_number_ = 0;
};

}  // namespace

Result<std::unique_ptr<MysqlConnection>> MysqlConnection::open(const StoreConfig& config) {
  auto checked = FIRN_TRY(SqlConfig::from(config, {"MySQL", {"mysql", "mariadb"}, 3306}));
  return std::make_unique<MysqlSession>(std::move(checked));
}

}  // namespace firn
