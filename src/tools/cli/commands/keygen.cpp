#include <firn/public_id.hpp>

#include "lib/platform/try.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

Result<Exit> run_keygen(const Invocation& /*invocation*/) {
  const std::string key = FIRN_TRY(PublicIds::make_key());
  if (!keep_output_private()) {
    log(Severity::warning, "every user can read the file of keys: run `chmod o-r` on it");
  }
  return print_and_finish(key + '\n');
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .summary = "Print a new key for public ids",
          .examples = {"firn keygen > public.keys"},
          .run = run_keygen};
}

}  // namespace firn::cli
