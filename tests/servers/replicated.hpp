// A primary and a replica that has every write which the primary has acknowledged.
#pragma once

#include <memory>
#include <utility>

#include "servers/sql_servers.hpp"

namespace firn::test {

/// Each change of roles returns once the other server replicates again, so any number may follow.
class ReplicatedSql {
 public:
  virtual ~ReplicatedSql() = default;

  SqlServer& primary() { return member(primary_); }
  SqlServer& replica() { return member(1 - primary_); }
  /// Names both servers, always in the same order.
  std::string url() { return member(0).url_via({member(0).port(), member(1).port()}); }

  /// A planned change: the primary stops taking writes, and the replica catches up and takes over.
  void switch_over() {
    demote_primary();
    change_roles(false);
  }
  /// The primary is killed, and the replica takes over with what it has received.
  void fail_over() {
    primary().kill();
    change_roles(true);
  }

 protected:
  virtual SqlServer& member(std::size_t index) = 0;
  virtual void demote_primary() = 0;
  virtual void promote_replica() = 0;
  /// Makes replica() follow primary(). After a crash it may hold writes that nobody was told of.
  virtual void attach_replica(bool crashed) = 0;

 private:
  void change_roles(bool crashed) {
    promote_replica();
    primary_ = 1 - primary_;
    attach_replica(crashed);
  }

  std::size_t primary_ = 0;
};

/// Lossless semi-synchronous replication. A switchover leaves clients connected to the old primary,
/// which only has `read_only` set. A server that restarts is read-only.
class ReplicatedMariaDb final : public ReplicatedSql {
 public:
  explicit ReplicatedMariaDb(const ServerSettings& settings = {});

 private:
  SqlServer& member(std::size_t index) override { return index == 0 ? first_ : second_; }
  void demote_primary() override;
  void promote_replica() override;
  void attach_replica(bool crashed) override;

  MariaDbServer first_;
  MariaDbServer second_;
};

/// A synchronous streaming standby. A switchover shuts the primary down cleanly.
class ReplicatedPostgres final : public ReplicatedSql {
 public:
  explicit ReplicatedPostgres(const ServerSettings& settings = {});

 private:
  PostgresServer& member(std::size_t index) override { return index == 0 ? first_ : second_; }
  void demote_primary() override;
  void promote_replica() override;
  void attach_replica(bool crashed) override;
  void await_standby();

  PostgresServer first_;
  PostgresServer second_;
};

}  // namespace firn::test
