#include <firn/public_id.hpp>

#include "lib/platform/try.hpp"
#include "tools/cli/commands.hpp"

namespace firn::cli {
namespace {

Result<Exit> run_keygen(const Invocation& /*invocation*/) {
  const std::string key = FIRN_TRY(PublicIds::make_key());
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
