#include "stores/sql/sql_config.hpp"

#include <fmt/format.h>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "stores/net/waiting.hpp"

namespace firn {

Result<SqlConfig> SqlConfig::from(const StoreConfig& config, UrlRules rules) {
  rules.parameters.insert(rules.parameters.end(), {"tls", "require_durable"});
  auto network = FIRN_TRY(NetworkConfig::from(config, rules));
  if (network.url.user.empty() || network.url.path.empty()) {
    return invalid(fmt::format("a URL for {} needs a user and a database: {}://USER@HOST/DATABASE",
                               rules.product, rules.schemes.front()));
  }
  const auto durable = FIRN_TRY(network.flag("require_durable", true));
  return SqlConfig{std::move(network), durable};
}

Result<void> SqlConfig::tolerate_lossy(std::string_view setting, std::string_view cure) const {
  if (!require_durable) return {};
  return lasting_failure(
      fmt::format("with {} a crash loses commits, and ids would repeat; {}, or take that risk with "
                  "require_durable=false in the URL",
                  setting, cure));
}

Error read_only_server() { return passing_failure("it is read-only; name the primary too"); }

}  // namespace firn
