#pragma once

#include "stores/net/network_config.hpp"

namespace firn {

/// A database's configuration: it has a user, and `url.path` is the database's name.
struct SqlConfig : NetworkConfig {
  bool require_durable = true;

  static Result<SqlConfig> from(const StoreConfig& config, UrlRules rules);

  /// Refuses, unless the URL allows it, a server that has `setting` and so can lose commits.
  Result<void> tolerate_lossy(std::string_view setting, std::string_view cure) const;
};

/// A replica may be promoted, so this may pass.
Error read_only_server();

}  // namespace firn
