#include "stores/mysql/mysql_errors.hpp"

#include <errmsg.h>
#include <mysqld_error.h>

#include "stores/net/waiting.hpp"

namespace firn {
namespace {

bool is_client_error(unsigned number) {
  return (number >= CR_MIN_ERROR && number <= CR_MAX_ERROR) ||
         (number >= CER_MIN_ERROR && number <= CER_MAX_ERROR);
}

}  // namespace

bool ends_mysql_connection(unsigned number) {
  switch (number) {
    case ER_SERVER_SHUTDOWN:
    case ER_CONNECTION_KILLED:
    case ER_QUERY_INTERRUPTED:
    case ER_ERROR_DURING_COMMIT:
    case ER_UNKNOWN_COM_ERROR:  // A Galera node that is not in the primary component.
    case ER_OPTION_PREVENTS_STATEMENT:
    case ER_READ_ONLY_MODE:
      return true;
    default:
      return is_client_error(number);
  }
}

bool is_lasting_mysql_error(unsigned number, std::string_view text) {
  constexpr unsigned secure_transport_required = 3159;
  switch (number) {
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_HOST_NOT_PRIVILEGED:
    case ER_ACCOUNT_HAS_BEEN_LOCKED:
    case ER_MUST_CHANGE_PASSWORD:
    case ER_MUST_CHANGE_PASSWORD_LOGIN:
    case ER_BAD_DB_ERROR:
    case ER_NO_SUCH_TABLE:
    case ER_BAD_FIELD_ERROR:
    case ER_PARSE_ERROR:
    case ER_DUP_ENTRY:
    case ER_DATA_TOO_LONG:
    case ER_DATA_OUT_OF_RANGE:
    case ER_WARN_DATA_OUT_OF_RANGE:
    case CR_AUTH_PLUGIN_CANNOT_LOAD:
    case secure_transport_required:
      return true;
    case CR_SSL_CONNECTION_ERROR:  // Also what a connection that breaks under TLS gives.
      return mentions(text, {"certificate", "not support", "verification", "key", "PEM"});
    default:
      return false;
  }
}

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

}  // namespace firn
