#include "sql/shop.hpp"

#include <fmt/format.h>

#include <filesystem>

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

testing::AssertionResult refused(const Outcome& outcome, std::string_view words) {
  if (outcome.status != 0 && (outcome.err + outcome.out).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << outcome.status << ": " << outcome.out << outcome.err;
}

void await_more_rows(const std::string& url, long more, const std::string& table) {
  const auto count = [&] { return std::stol(query(url, "SELECT count(*) FROM " + table)); };
  const long goal = count() + more;
  wait_for("rows", [&] { return count() >= goal; });
}

ServerSettings on_clock(const SteppedClock& clock) {
  Environment environment = clock.environment();
  std::string& libraries = environment["LD_PRELOAD"];
  libraries.erase(0, libraries.rfind(':') + 1);
  namespace fs = std::filesystem;
  fs::permissions(fs::path(environment["FAKETIME_TIMESTAMP_FILE"]).parent_path(),
                  fs::perms::others_exec, fs::perm_options::add);
  return {.clock = environment};
}

Shop::Shop(const PostgresServer& server, const std::string& options) {
  static int count = 0;
  name_ = fmt::format("shop{}", ++count);
  url_ = url_at(server);
  environment = {{"FIRN_STORE", "sqlite:" + state_ / "store.db"}, {"DATABASE_URL", url_}};
  if (server.sql("SELECT to_regrole('shop')").empty()) {
    server.sql(fmt::format("CREATE USER shop PASSWORD '{0}'; CREATE USER backup PASSWORD '{0}'",
                           SqlServer::password));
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

Outcome Shop::back_up() const { return Process({"pg_dump", url_ + "?user=backup"}).wait(); }

void Shop::allow_backups() const {
  sql("GRANT SELECT ON ALL TABLES IN SCHEMA public TO backup;"
      "GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO backup");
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
