#include "sql/shop.hpp"

#include <fmt/format.h>

namespace firn::test {

PostgresServer& shared_postgres() {
  static PostgresServer server;
  return server;
}

Outcome psql(const std::string& url, const std::string& statements) {
  return Process({"psql", "-XqAt", "--set=ON_ERROR_STOP=1", url}, {}, statements).wait();
}

std::string query(const std::string& url, const std::string& statements) {
  Outcome outcome = psql(url, statements);
  EXPECT_EQ(outcome.status, 0) << statements << "\n" << outcome.err;
  if (outcome.out.ends_with('\n')) outcome.out.pop_back();
  return outcome.out;
}

Shop::Shop(const PostgresServer& server, const std::string& options) {
  static int count = 0;
  name_ = fmt::format("shop{}", ++count);
  url_ = url_at(server);
  environment = {{"FIRN_STATE_DIR", state_.path()}, {"DATABASE_URL", url_}};
  if (server.sql("SELECT to_regrole('shop')").empty()) {
    server.sql(fmt::format("CREATE USER shop PASSWORD '{}'", SqlServer::password));
  }
  server.sql(fmt::format("CREATE DATABASE {} OWNER shop {}", name_, options));
}

std::string Shop::url_at(const Server& server) const {
  return fmt::format("postgresql://shop:{}@127.0.0.1:{}/{}", SqlServer::password, server.port(),
                     name_);
}

Outcome Shop::firn(Arguments arguments) const {
  if (arguments[0] == "sql" || arguments[0] == "doctor") arguments.push_back("--database=" + url_);
  return run_firn(std::move(arguments), environment);
}

void Shop::install(const Arguments& flags) const {
  Arguments arguments = {"sql", "install"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const Outcome outcome = firn(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  sql("CREATE TABLE IF NOT EXISTS ids (id bigint NOT NULL DEFAULT firn.next_id(), n int)");
}

Writers::Writers(const std::string& url, const std::string& script, int clients) {
  write_file(directory_ / "script", script);
  process_ = std::make_unique<Process>(Arguments{"pgbench", "--no-vacuum", "--time=3600",
                                                 fmt::format("--client={}", clients),
                                                 "--file=" + directory_ / "script", url});
}

testing::AssertionResult Writers::undisturbed() {
  if (process_->running() && process_->err().empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << process_->err();
}

}  // namespace firn::test
