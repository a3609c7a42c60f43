#include "lib/store/built_in_stores.hpp"

#include <fmt/core.h>

#include <firn/options.hpp>
#include <firn/stores.hpp>

#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"

namespace firn {

Result<StoreFactory> built_in_store_factory(std::string_view url) {
  std::string name = scheme_of(url);
  if (name == "postgres") name = "postgresql";
  if (name == "mariadb") name = "mysql";
  if (name == "etcds") name = "etcd";

#ifdef FIRN_WITH_SQLITE
  if (name == "sqlite") return sqlite_store;
#endif
#ifdef FIRN_WITH_ZOOKEEPER
  if (name == "zookeeper") return zookeeper_store;
#endif
#ifdef FIRN_WITH_ETCD
  if (name == "etcd") return etcd_store;
#endif
#ifdef FIRN_WITH_MYSQL
  if (name == "mysql") return mysql_store;
#endif
#ifdef FIRN_WITH_POSTGRESQL
  if (name == "postgresql") return postgresql_store;
#endif

  for (std::string_view known : {"sqlite", "zookeeper", "etcd", "mysql", "postgresql"}) {
    if (name != known) continue;
    return invalid(fmt::format(
        "the {0} store is not built in: link firn::store_{0} and set Options::store_factory to "
        "firn::{0}_store",
        name));
  }
  return invalid(quote(redact_url(url)) +
                 " is not a store's URL: it must start with sqlite:, zookeeper://, etcd://, "
                 "mysql:// or postgresql://");
}

Result<TableFactory> built_in_table_factory() {
#ifdef FIRN_WITH_MYSQL
  return mysql_tables;
#else
  return invalid(
      "existing tables are not built in: link firn::store_mysql and set "
      "SequenceOptions::table_factory to firn::mysql_tables");
#endif
}

}  // namespace firn
