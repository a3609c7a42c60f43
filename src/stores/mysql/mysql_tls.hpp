// Bends the client library's two switches to firn's TLS modes. Unless it is to verify the server in
// full, the library logs in without TLS when the server offers none. So the modes in between start
// as full verification, and are relaxed once the server's greeting has shown that it offers TLS.
#pragma once

#include <mysql.h>

#include "stores/sql/sql_tls.hpp"

namespace firn {

/// Whether the library will check the host's name, and so must be given it.
bool checks_host_name(TlsMode mode);
/// Before connecting.
void set_tls_options(MYSQL* handle, const SqlTls& tls, TlsMode mode);
/// When the socket has connected, and the library has read nothing yet.
void relax_tls_after_greeting(MYSQL* handle, TlsMode mode, Deadline deadline);

}  // namespace firn
