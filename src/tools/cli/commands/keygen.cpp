#include <sys/stat.h>
#include <unistd.h>

#include <firn/public_id.hpp>

#include "lib/platform/try.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

// A shell makes the file of a redirect so that all can read it. One that holds keys already may
// have readers who depend on its mode, and so may one that has been given to another group.
void make_output_private() {
  struct stat output{};
  if (::fstat(STDOUT_FILENO, &output) != 0 || !S_ISREG(output.st_mode)) return;
  const mode_t kept = output.st_gid == ::getegid() ? S_IRWXU : S_IRWXU | S_IRWXG;
  if (output.st_size == 0 && ::fchmod(STDOUT_FILENO, output.st_mode & kept) == 0) return;
  if ((output.st_mode & S_IROTH) != 0) {
    log(Severity::warning, "every user can read the file of keys: run `chmod o-r` on it");
  }
}

Result<Exit> run_keygen(const Invocation& /*invocation*/) {
  const std::string key = FIRN_TRY(PublicIds::make_key());
  make_output_private();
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
