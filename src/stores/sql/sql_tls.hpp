#pragma once

#include <string>

#include <firn/store.hpp>

#include "stores/sql/url_parameters.hpp"

namespace firn {

/// From the weakest to the strongest.
enum class TlsMode {
  off,
  preferred,    ///< Encrypts if the server can.
  skip_verify,  ///< Encrypts, and takes any certificate.
  verify_ca,    ///< The certificate must come from the authority.
  verify_full,  ///< It must also name the host.
};

/// Whose reading of the TLS parameters a URL's author had in mind.
enum class TlsConvention {
  libpq,
  oracle_connector,
  strict_connector,  ///< Its `useSsl=true` also verifies the server.
};

struct SqlTls {
  TlsMode mode = TlsMode::preferred;
  /// Set exactly when the mode verifies.
  std::string ca_file;
  std::string cert_file;
  std::string key_file;

  /// Settles what the settings, the URL and, for PostgreSQL, libpq's variables ask for.
  static Result<SqlTls> from(const StoreConfig& config, UrlParameters& parameters,
                             TlsConvention convention);

  /// Adds the cure to a failure to connect, if the server's certificate was its cause.
  Error explain(const Error& error) const;
};

}  // namespace firn
