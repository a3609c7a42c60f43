// `firn recover`, and `firn namespaces`, which shows what it covers.
#include <fmt/format.h>

#include <string>
#include <vector>

#include <firn/namespace.hpp>

#include "lib/platform/clock.hpp"
#include "lib/platform/try.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

std::string namespaces_as_table(const std::vector<NamespaceInfo>& infos) {
  std::vector<std::vector<std::string>> rows = {
      {"NAMESPACE", "WORKERS HELD", "SEQUENCES", "FENCED UNTIL", "LAYOUT"}};
  for (const NamespaceInfo& info : infos) {
    const bool fenced = info.fence && *info.fence > wall_now();
    rows.push_back({info.name, std::to_string(info.workers_held),
                    std::to_string(info.sequences.size()), fenced ? format_time(*info.fence) : "-",
                    info.layout ? info.layout->to_string() : "-"});
  }
  return format_table(rows);
}

// Neither names nor layouts hold a character that JSON escapes.
std::string namespace_as_json(const NamespaceInfo& info) {
  std::vector<std::string> sequences;
  sequences.reserve(info.sequences.size());
  for (const std::string& name : info.sequences) sequences.push_back('"' + name + '"');
  return fmt::format(R"({{"name":"{}","layout":{},"fence":{},"workers_held":{},"sequences":[{}]}})"
                     "\n",
                     info.name, info.layout ? '"' + info.layout->spec() + '"' : "null",
                     info.fence ? '"' + format_time(*info.fence) + '"' : "null", info.workers_held,
                     fmt::join(sequences, ","));
}

Result<Exit> run_namespaces(const Invocation& invocation) {
  const auto options = FIRN_TRY(invocation.options());
  const auto infos = FIRN_TRY(list_namespaces(options));
  if (!invocation.has("json")) return print_and_finish(namespaces_as_table(infos));
  std::string lines;
  for (const NamespaceInfo& info : infos) lines += namespace_as_json(info);
  return print_and_finish(lines);
}

std::string what_is_left_to_do(const Recovery& recovery) {
  return fmt::format(R"(
New generators wait for their namespace's fence; running ones go on.
No sequence grants a block before {0}; running processes use the numbers that they have.

What you must still do:
1. Let the nodes reach the store now. Each one puts back what the store has forgotten of it.
2. A process that has ended since the backup, or that cannot reach the store, puts nothing back.
   If there may be one, then before {0} move each sequence past the highest number in use:
     firn sequence advance NAME --to N --namespace NAMESPACE
   Create it first if it is missing. A process that is cut off may issue until {1}:
   stop it before you look the number up. For more time, run `firn recover` again.
3. Stop any process of firn 0.1 that uses sequences, and count it as one that has ended.
4. After the hold, repeat any `firn workers assign`, `firn sequence alter` or `firn sequence drop`
   since the backup that is no longer in force.
)",
                     format_time(recovery.sequences_resume), format_time(recovery.holders_stop));
}

Result<Exit> run_recover(const Invocation& invocation) {
  const auto options = FIRN_TRY(invocation.options());
  const auto recovery = FIRN_TRY(recover(options));
  if (!recovery.failures.empty()) {
    for (const Error& failure : recovery.failures) print_error(failure);
    FIRN_TRY(print("The records named above are NOT recovered; all others are.\n" +
                   what_is_left_to_do(recovery)));
    return Exit::failed;
  }
  const auto infos = FIRN_TRY(list_namespaces(options));
  return print_and_finish(
      fmt::format("Recovered {}\n{}{}", redact_url(options.store),
                  infos.empty() ? "It has no namespace: unless it was wiped, check the URL.\n"
                                : namespaces_as_table(infos),
                  what_is_left_to_do(recovery)));
}

}  // namespace

Command recover_command() {
  return {.name = "recover",
          .summary = "Make a restored store safe, in every namespace",
          .examples = {"firn recover", "firn recover --reserve 1h --sequence-outage 30m"},
          .settings = {SettingGroup::store, SettingGroup::worker, SettingGroup::clock,
                       SettingGroup::sequence},
          .run = run_recover};
}

Command namespaces_command() {
  return {.name = "namespaces",
          .summary = "Show the namespaces in the store",
          .examples = {"firn namespaces"},
          .flags = {{"--json", "", "An object a line"}},
          .settings = {SettingGroup::store},
          .run = run_namespaces};
}

}  // namespace firn::cli
