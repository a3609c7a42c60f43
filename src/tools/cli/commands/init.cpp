#include <fmt/core.h>

#include <firn/namespace.hpp>

#include "lib/platform/try.hpp"
#include "lib/store/built_in_stores.hpp"
#include "lib/text/strings.hpp"
#include "tools/cli/commands.hpp"

namespace firn::cli {
namespace {

Result<Exit> print_schema(std::string_view url) {
  const StoreFunctions* const store = FIRN_TRY(load_store(url));
  if (store->schema != nullptr) {
    const std::string schema = FIRN_TRY(store->schema(url));
    return print_and_finish(schema + ";\n");
  }
  return invalid(
      "only the SQL stores have tables: give --store mysql://… or --store postgresql://…, which "
      "is not contacted");
}

Result<Exit> run_init(const Invocation& invocation) {
  const auto options = FIRN_TRY(invocation.options());
  if (invocation.has("print-sql")) return print_schema(options.store);
  auto space = FIRN_TRY(Namespace::open(options));
  const auto made = FIRN_TRY(space.init());
  return print_and_finish(fmt::format("the namespace {} {} in {}, with the layout {}\n",
                                      options.namespace_name, made ? "was made" : "already exists",
                                      printable(redact_url(options.store)),
                                      options.layout.to_string()));
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "Make the namespace, or print the tables for a database administrator",
          .examples = {"firn init --store etcd://10.0.0.1:2379 --namespace orders",
                       "firn init --store postgresql://firn@db/ids --print-sql"},
          .flags = {{"--print-sql", "", "Print the SQL store's tables, and change nothing"}},
          .settings = {SettingGroup::store, SettingGroup::layout},
          .run = run_init};
}

}  // namespace firn::cli
