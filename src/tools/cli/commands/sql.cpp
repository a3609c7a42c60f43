#include <fmt/format.h>

#include "lib/platform/try.hpp"
#include "lib/store/built_in_stores.hpp"
#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/sql/installer.hpp"

namespace firn::cli {
namespace {

using SqlChange = sql::InstallPlan::Change;

Result<sql::Database> open_database(const Invocation& invocation) {
  const std::string url(trim(invocation.text("database")));
  if (url.empty()) return invalid("give the database's URL, as --database postgresql://…");
  auto database = sql::Database::open(
      {.store = url, .store_password_file = invocation.text("database-password-file")});
  if (!database) return database.error().with_context("--database");
  return database;
}

Result<sql::InstallPlan> plan_sql(sql::Database& database, const Invocation& invocation) {
  const auto options = FIRN_TRY(invocation.options());
  auto plan = FIRN_TRY(sql::plan_install(database, options, invocation.has("new-worker")));
  if (plan.change != SqlChange::new_worker) return plan;

  log(Severity::info,
      fmt::format("claimed worker {} of the namespace {} for good, in {}", plan.claim.worker,
                  options.namespace_name, printable(redact_url(options.store))));
  if (const auto* const store = describe_store(options.store);
      store != nullptr && store->embedded) {
    log(Severity::warning,
        "that store is a file on this host, so generators on other hosts do not "
        "know of the claim");
  }
  return plan;
}

Result<Exit> run_sql_install(const Invocation& invocation) {
  auto database = FIRN_TRY(open_database(invocation));
  FIRN_TRY(database.check_may_install());
  const auto plan = FIRN_TRY(plan_sql(database, invocation));
  const std::uint64_t worker = plan.claim.worker;
  if (plan.change == SqlChange::none) {
    return print_and_finish(fmt::format("firn.next_id() is there already, as worker {}\n", worker));
  }
  // The claim stays even if this fails, since the script may have taken effect all the same.
  if (const auto ran = database.run(plan.script); !ran) {
    return ran.error().with_context(fmt::format("worker {} stays claimed", worker));
  }
  return print_and_finish(fmt::format("{} firn.next_id() as worker {}\n",
                                      plan.change == SqlChange::upgrade ? "upgraded" : "installed",
                                      worker));
}

Result<Exit> run_sql_print(const Invocation& invocation) {
  auto database = FIRN_TRY(open_database(invocation));
  const auto plan = FIRN_TRY(plan_sql(database, invocation));
  return print_and_finish(plan.script + ";\n");
}

// The number is not freed here: a copy of the database's files may be using it too.
Result<Exit> run_sql_uninstall(const Invocation& invocation) {
  auto database = FIRN_TRY(open_database(invocation));
  const auto installed = FIRN_TRY(database.installation());
  if (!installed) return print_and_finish("firn.next_id() is not installed\n");
  FIRN_TRY(database.run(sql::uninstall_script()));

  std::string when;
  if (installed->highest && *installed->highest > to_timestamp(wall_now())) {
    when =
        fmt::format(" and its ids' latest time, {}, has passed", format_time(*installed->highest));
  }
  return print_and_finish(fmt::format(
      "removed firn.next_id(); worker {0} stays claimed\nonce no other database has that "
      "number{1}, `firn workers retire {0}` frees it\n",
      installed->worker, when));
}

}  // namespace

Command sql_command() {
  const std::vector settings = {SettingGroup::store, SettingGroup::layout, SettingGroup::worker};
  const Flag database{"--database", "URL", "The PostgreSQL database, which need not be the store"};
  const Flag password{"--database-password-file", "FILE", "A file that holds its password"};
  const Flag new_worker{"--new-worker", "", "Claim another number, as a copy of a database must"};
  const Command install{
      .name = "install",
      .summary = "Claim a worker number and install the functions, or upgrade them",
      .examples = {"firn sql install --database postgresql://app@db/shop"},
      .flags = {database, password, new_worker},
      .settings = settings,
      .run = run_sql_install};
  const Command print_sql{
      .name = "print",
      .summary = "Claim a worker number and print the SQL, for a migration tool",
      .examples = {"firn sql print --database postgresql://app@db/shop > firn.sql"},
      .flags = {database, password, new_worker},
      .settings = settings,
      .run = run_sql_print};
  const Command uninstall{.name = "uninstall",
                          .summary = "Remove the functions, unless something uses them",
                          .examples = {"firn sql uninstall --database postgresql://app@db/shop"},
                          .flags = {database, password},
                          .run = run_sql_uninstall};
  return {.name = "sql",
          .summary = "Let PostgreSQL issue ids, with DEFAULT firn.next_id()",
          .examples = install.examples,
          .subcommands = {install, print_sql, uninstall}};
}

}  // namespace firn::cli
