#include <algorithm>
#include <string>
#include <vector>

#include <firn/uuid.hpp>

#include "lib/platform/try.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

constexpr std::uint64_t uuids_per_write = 2048;

Result<Exit> run_uuid(const Invocation& invocation) {
  const auto count = FIRN_TRY(invocation.number("count", 1));
  const auto fill = invocation.text("version") == "4" ? fill_uuid_v4 : fill_uuid_v7;

  std::vector<Uuid> uuids;
  std::string lines;
  for (std::uint64_t left = count; left > 0; left -= uuids.size()) {
    uuids.resize(std::min(left, uuids_per_write));
    FIRN_TRY(fill(uuids));
    lines.assign(uuids.size() * (Uuid::text_size + 1), '\n');
    char* out = lines.data();
    for (const Uuid& uuid : uuids) out = uuid.to_chars(out) + 1;
    FIRN_TRY(print(lines));
  }
  return Exit::done;
}

}  // namespace

Command uuid_command() {
  return {.name = "uuid",
          .summary = "Print UUIDs, one a line; needs no store",
          .examples = {"firn uuid", "firn uuid -n 1000 --version 4"},
          .flags = {{"-n,--count", "N", "How many (default 1)"},
                    {"--version", "V", "7 rises with time (default); 4 is random", {"7", "4"}}},
          .run = run_uuid};
}

}  // namespace firn::cli
