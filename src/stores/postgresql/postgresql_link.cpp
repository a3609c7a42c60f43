#include "stores/postgresql/postgresql_link.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <map>
#include <new>
#include <optional>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "stores/net/waiting.hpp"

namespace firn {
namespace {

// Goes before every statement, in its transaction, so it holds behind a pooler too. The commit
// waits for the disk and for any synchronous standby, whatever the server's default (I1), a
// cancelled wait is reported, and no lock wait outlasts its client. Plain SQL cannot raise an
// error, so an unfit server is made to ask for a setting that does not exist.
std::string transaction_preamble(bool require_durable) {
  // Neon turns fsync off because its commits wait for a quorum of other machines.
  constexpr std::string_view durability =
      "WHEN current_setting('fsync', true) IS NULL THEN current_setting('firn.fsync_is_unknown') "
      "WHEN current_setting('fsync') = 'off' AND (current_setting('neon.timeline_id', true) IS "
      "NULL "
      "OR current_setting('synchronous_standby_names') <> 'walproposer') "
      "THEN current_setting('firn.fsync_is_off')";
  return fmt::format(
      "SELECT set_config('lock_timeout', $1, true), set_config('synchronous_commit', "
      "CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' "
      "ELSE 'on' END, true), set_config('client_min_messages', 'warning', true), "
      "CASE WHEN current_setting('transaction_read_only') = 'on' "
      "THEN current_setting('firn.server_is_read_only') {} END",
      require_durable ? durability : "");
}

std::optional<Error> unfit_server(std::string_view refusal) {
  if (mentions(refusal, {"firn.server_is_read_only"})) return read_only_server();
  if (mentions(refusal, {"firn.fsync_is_off"})) return lossy_server("fsync = off", "turn it on");
  if (mentions(refusal, {"firn.fsync_is_unknown"})) {
    return lasting_failure(
        "it has no setting fsync, so it only speaks PostgreSQL's protocol, as CockroachDB does, "
        "and "
        "firn cannot tell what it keeps; use PostgreSQL itself");
  }
  return std::nullopt;
}

const char* libpq_sslmode(TlsMode mode) {
  constexpr std::array words = {"disable", "prefer", "require", "verify-ca", "verify-full"};
  return words.at(static_cast<std::size_t>(mode));
}

// A failure to connect comes as text alone, with the server's SQLSTATE in it.
bool is_lasting_connection_failure(std::string_view text) {
  return mentions(
      text, {" 28000:", " 28P01:", " 3D000:", " 42501:", "authentication failed",
             "no such database", "no such user", "no password supplied", "certificate",
             "does not support SSL", "SSL required", "private key", "unknown ca", "channel binding",
             "invalid connection option", " value: \"", "startup parameter", " 42601:", " 42704:"});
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

Result<std::unique_ptr<PostgresqlLink>> PostgresqlLink::connect(const SqlConfig& config,
                                                                const Endpoint& endpoint,
                                                                const std::string& address,
                                                                Deadline deadline) {
  auto link = std::make_unique<PostgresqlLink>();
  FIRN_TRY(link->open(config, endpoint, address, deadline));
  return link;
}

Result<void> PostgresqlLink::open(const SqlConfig& config, const Endpoint& endpoint,
                                  const std::string& address, Deadline deadline) {
  preamble_ = transaction_preamble(config.require_durable);
  // Where nothing can be, so that libpq reads no file of its own choosing.
  const std::string nowhere = "/dev/null/none";
  const StoreUrl& url = config.network.url;
  const SqlTls& tls = config.tls;
  std::map<std::string, std::string> settings = config.own_parameters;
  settings.erase("schema");
  settings.erase("currentSchema");
  // insert() leaves what the URL has set.
  settings.insert({{"host", endpoint.host},
                   {"hostaddr", address},
                   {"port", std::to_string(endpoint.port)},
                   {"user", url.user},
                   {"password", url.password},
                   {"passfile", nowhere},
                   {"dbname", url.path},
                   {"application_name", "firn"},
                   {"target_session_attrs", "any"},
                   {"gssencmode", "disable"},
                   {"sslmode", libpq_sslmode(tls.mode)},
                   {"sslrootcert", tls.ca_file.empty() ? nowhere : tls.ca_file},
                   {"sslcert", tls.cert_file.empty() ? nowhere : tls.cert_file},
                   {"sslkey", tls.key_file},
                   // Or an encrypted key would make OpenSSL ask at the terminal.
                   {"sslpassword", "none"}});
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : settings) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  values.push_back(nullptr);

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
                                          Deadline deadline, Isolation isolation) {
  state_.clear();
  const std::int64_t lock_timeout = time_until(deadline).count() + 1;
  const bool in_block = isolation == Isolation::read_committed;
  if ((in_block && !send("BEGIN ISOLATION LEVEL READ COMMITTED", {})) ||
      !send(preamble_, {lock_timeout}) || !send(sql, parameters) ||
      (in_block && !send("COMMIT", {})) || !PQpipelineSync(handle_.get())) {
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
  // A block that has failed stays open.
  if (in_block && !outcome) return broken_by(outcome.error());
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
  if (auto unfit = unfit_server(text)) return broken_by(*unfit);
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
