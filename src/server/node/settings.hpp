// Which settings a server accepts, at its start and at a reload.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <firn/options.hpp>
#include <firn/public_id.hpp>

#include "server/node/tokens.hpp"

namespace firn::server {

struct NamespaceSettings {
  Options options;
  Tokens tokens;
  std::optional<PublicIds> keys;
};

/// Of every namespace, the default one first. Reads the token and key files.
Result<std::vector<NamespaceSettings>> settings_by_namespace(const Options& fleet, bool exposed);

/// `error`, naming the namespace unless that is the default one.
Error about_namespace(const Error& error, const std::string& default_name, const std::string& name);

/// Refuses a reload that would move the server to another store or default namespace.
Result<void> check_reloadable(const Options& running, const Options& wanted);

/// Whether they agree in all that a running namespace, or the server itself, cannot change.
bool same_namespace_settings(const Options& a, const Options& b);
bool same_server_settings(const ServerOptions& a, const ServerOptions& b);

}  // namespace firn::server
