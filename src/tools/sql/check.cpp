#include "tools/sql/check.hpp"

#include <fmt/format.h>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/sql/installer.hpp"

namespace firn::sql {
namespace {

using doctor::Verdict;

Result<doctor::Finding> judge_installation(Database& database, const Installation& installation,
                                           const Options& options) {
  FIRN_TRY(confirm_claim(database, installation, options));
  const auto lead = FIRN_TRY(database.clock_lead());
  if (abs(lead) > options.max_skew) {
    return doctor::Finding{
        Verdict::failure, "database",
        fmt::format("its clock is {} from this host's", format_duration(abs(lead))),
        "put the wrong one right: firn.next_id() dates its ids by the database's"};
  }
  // After a crash or firn.replace_original(), a reserve starts that far ahead.
  const Timestamp horizon =
      to_timestamp(wall_now()) + 2 * (tick_reserve + options.max_skew + installation.layout.tick());
  if (installation.highest && *installation.highest > horizon) {
    return doctor::Finding{
        Verdict::warning, "database",
        fmt::format("worker {} has issued ids with times up to {}, so its clock has been ahead",
                    installation.worker, format_time(*installation.highest)),
        "no id repeats; if new ids still lie ahead, run `firn sql install --new-worker`"};
  }
  if (installation.version < script_version) {
    return doctor::Finding{Verdict::warning, "database", "firn.next_id() is of an earlier release",
                           "run `firn sql install`"};
  }
  return doctor::Finding{Verdict::ok, "database",
                         fmt::format("firn.next_id() is worker {} of the namespace {}",
                                     installation.worker, printable(installation.namespace_name))};
}

}  // namespace

doctor::Findings examine_database(const Options& options, const std::string& url) {
  auto database = Database::open(url.empty() ? options : Options{.store = url});
  const auto installation = database ? database->installation() : database.error();
  if (url.empty() && !(installation && *installation)) return {};
  if (!installation) return {doctor::failure_of("database", installation.error())};
  const std::optional<Installation>& found = *installation;
  if (!found) {
    return {{Verdict::failure, "database", "it has no firn.next_id()", "run `firn sql install`"}};
  }
  const auto finding = judge_installation(*database, *found, options);
  return {finding ? *finding : doctor::failure_of("database", finding.error())};
}

}  // namespace firn::sql
