#include "stores/postgresql/postgresql_link.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <new>

#include "lib/text/strings.hpp"
#include "stores/net/waiting.hpp"

namespace firn {
namespace {

// Goes before every statement, in its transaction. The commit waits for the disk and for any
// synchronous standby, whatever the server's default (I1), and no lock wait outlasts its client.
constexpr std::string_view transaction_settings =
    "SELECT set_config('lock_timeout', $1, true), set_config('synchronous_commit', "
    "CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' "
    "ELSE 'on' END, true)";

// A failure to connect comes as text alone, with the server's SQLSTATE in it.
bool is_lasting_connection_failure(std::string_view text) {
  return mentions(text, {" 28000:", " 28P01:", " 3D000:", " 42501:", "authentication failed",
                         "no such database", "no such user", "no password supplied", "certificate",
                         "does not support SSL", "SSL required", "private key", "unknown ca"});
}

SqlResult to_sql_result(PGresult* reply) {
  SqlResult result{.affected_rows = parse_unsigned(PQcmdTuples(reply)).value_or(0)};
  for (int r = 0; r < PQntuples(reply); ++r) {
    auto& row = result.rows.emplace_back(PQnfields(reply));
    for (int c = 0; c < PQnfields(reply); ++c) {
      if (!PQgetisnull(reply, r, c)) row[c].emplace(PQgetvalue(reply, r, c));
    }
  }
  return result;
}

}  // namespace

Result<void> PostgresqlLink::connect(const SqlConfig& config, const Endpoint& endpoint,
                                     const std::string& address, Deadline deadline) {
  // Where nothing can be, so that libpq reads no file of its own choosing.
  const char* const nowhere = "/dev/null/none";
  const std::string port = std::to_string(endpoint.port);
  std::vector<const char*> names;
  std::vector<const char*> values;
  const auto set = [&](const char* name, const char* value) {
    names.push_back(name);
    values.push_back(value);
  };
  set("host", endpoint.host.c_str());
  set("hostaddr", address.c_str());
  set("port", port.c_str());
  set("user", config.url.user.c_str());
  set("password", config.url.password.c_str());
  set("passfile", nowhere);
  set("dbname", config.url.path.c_str());
  set("application_name", "firn");
  set("gssencmode", "disable");
  set("sslmode", config.tls ? "verify-full" : "disable");
  set("sslrootcert", config.ca_file.c_str());
  set("sslcert", config.cert_file.empty() ? nowhere : config.cert_file.c_str());
  set("sslkey", config.key_file.c_str());
  set("sslpassword", "none");  // Or an encrypted key would make OpenSSL ask at the terminal.
  set(nullptr, nullptr);

  handle_.reset(PQconnectStartParams(names.data(), values.data(), 0));
  if (!handle_) throw std::bad_alloc();
  PGconn* const connection = handle_.get();
  PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
  // libpq's own receiver prints. When a commit's wait for a standby is cancelled, the server
  // reports success, and only this warning tells that the standby may not have the write.
  PQsetNoticeReceiver(
      connection,
      [](void* cancelled, const PGresult* notice) {
        if (mentions(PQresultErrorMessage(notice), {"SyncRepWaitForLSN"})) {
          *static_cast<bool*>(cancelled) = true;
        }
      },
      &replication_wait_cancelled_);

  auto next = PQstatus(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  for (; next != PGRES_POLLING_OK; next = PQconnectPoll(connection)) {
    if (next == PGRES_POLLING_FAILED) return library_failure();
    if (await_socket(socket(), next == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline) == 0) {
      return broken_by(no_answer());
    }
  }
  if (PQsetnonblocking(connection, 1) != 0 || !PQenterPipelineMode(connection)) {
    return library_failure();
  }
  return {};
}

// All that comes before a pipeline's sync is one transaction, which commits at the sync: only the
// reply to that shows that the statement has held.
Result<SqlResult> PostgresqlLink::execute(std::string_view sql, const SqlParameters& parameters,
                                          Deadline deadline) {
  state_.clear();
  const std::int64_t lock_timeout = time_until(deadline).count() + 1;
  if (!send(transaction_settings, {lock_timeout}) || !send(sql, parameters) ||
      !PQpipelineSync(handle_.get())) {
    return library_failure();
  }
  Result<SqlResult> outcome = SqlResult{};
  for (;;) {
    const auto reply = receive(deadline);
    if (!reply) return outcome ? reply.error() : outcome.error();
    if (!*reply) continue;
    const ExecStatusType status = PQresultStatus(reply->get());
    if (status == PGRES_PIPELINE_SYNC) break;
    if (!outcome) continue;
    if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK) {
      outcome = to_sql_result(reply->get());
    } else {
      outcome = refusal(reply->get());
    }
  }
  if (replication_wait_cancelled_) {
    return broken_by(passing_failure("the wait for a synchronous standby was cancelled"));
  }
  return outcome;
}

bool PostgresqlLink::send(std::string_view sql, const SqlParameters& parameters) {
  std::vector<std::string> texts;
  std::vector<const char*> values;
  texts.reserve(parameters.size());
  values.reserve(parameters.size());
  for (const auto& parameter : parameters) {
    texts.push_back(std::visit([](const auto& value) { return fmt::to_string(value); }, parameter));
    values.push_back(texts.back().c_str());
  }
  return PQsendQueryParams(handle_.get(), std::string(sql).c_str(), static_cast<int>(values.size()),
                           nullptr, values.data(), nullptr, nullptr, 0) == 1;
}

// Null marks the end of one statement's replies.
Result<PostgresqlLink::Reply> PostgresqlLink::receive(Deadline deadline) {
  PGconn* const connection = handle_.get();
  for (;;) {
    const int unsent = PQflush(connection);
    if (unsent < 0 || PQstatus(connection) == CONNECTION_BAD) return library_failure();
    if (has_passed(deadline)) return broken_by(no_answer());
    if (!PQisBusy(connection)) return Reply(PQgetResult(connection), PQclear);
    await_socket(socket(), unsent != 0 ? POLLIN | POLLOUT : POLLIN, deadline);
    if (!PQconsumeInput(connection)) return library_failure();
  }
}

Error PostgresqlLink::refusal(const PGresult* reply) {
  const char* const state = PQresultErrorField(reply, PG_DIAG_SQLSTATE);
  const char* const text = PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
  if (state == nullptr || text == nullptr) return library_failure();
  state_ = state;
  auto message = fmt::format("{} (SQLSTATE {})", printable(text), printable(state_));
  const std::string_view kind = std::string_view(state_).substr(0, 2);
  // Connection trouble, a shutdown, or a primary that has become read-only.
  if (kind == "08" || kind == "57" || state_ == "25006") {
    return broken_by(passing_failure(std::move(message)));
  }
  // Bad data, a constraint, a missing schema, or a matter of syntax or privilege.
  if (kind == "22" || kind == "23" || kind == "3F" || kind == "42") {
    return lasting_failure(std::move(message));
  }
  return passing_failure(std::move(message));
}

Error PostgresqlLink::broken_by(Error error) {
  broken_ = true;
  return error;
}

Error PostgresqlLink::library_failure() {
  std::string_view text = PQerrorMessage(handle_.get());
  text = text.substr(0, text.find('\n'));
  // What comes before this repeats the host and port.
  constexpr std::string_view lead = " failed: ";
  if (const auto at = text.find(lead); text.starts_with("connection to") && at != text.npos) {
    text.remove_prefix(at + lead.size());
  }
  std::string message = text.empty() ? "the connection was lost" : printable(text);
  return broken_by(is_lasting_connection_failure(text) ? lasting_failure(std::move(message))
                                                       : passing_failure(std::move(message)));
}

}  // namespace firn
