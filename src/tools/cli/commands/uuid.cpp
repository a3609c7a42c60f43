#include <algorithm>
#include <string>
#include <vector>

#include <firn/uuid_text.hpp>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

constexpr std::uint64_t uuids_per_write = 2048;

// In the form of `model`.
Result<void> write_lines(const std::vector<Uuid>& uuids, UuidText model, std::string& lines) {
  if (model.form == UuidForm::uuid) {
    lines.assign(uuids.size() * (Uuid::text_size + 1), '\n');
    char* out = lines.data();
    for (const Uuid& uuid : uuids) out = uuid.to_chars(out) + 1;
    return {};
  }
  lines.clear();
  for (const Uuid& uuid : uuids) {
    model.uuid = uuid;
    lines += FIRN_TRY(model.to_string());
    lines += '\n';
  }
  return {};
}

Result<Exit> run_uuid(const Invocation& invocation) {
  const auto count = FIRN_TRY(invocation.number("count", 1));
  const UuidForm form = FIRN_TRY(parse_uuid_form(invocation.text("format", "uuid")));
  const UuidText model = {.form = form, .prefix = invocation.text("prefix")};
  FIRN_TRY(model.to_string());
  const bool random = invocation.text("version") == "4";
  if (random && form != UuidForm::uuid) {
    return invalid("a ULID or TypeID starts with its time, so it cannot be --version 4");
  }
  const auto fill = random ? fill_uuid_v4 : fill_uuid_v7;

  std::vector<Uuid> uuids;
  std::string lines;
  for (std::uint64_t left = count; left > 0; left -= uuids.size()) {
    uuids.resize(std::min(left, uuids_per_write));
    FIRN_TRY(fill(uuids));
    FIRN_TRY(write_lines(uuids, model, lines));
    FIRN_TRY(print(lines));
  }
  return Exit::done;
}

}  // namespace

Command uuid_command() {
  return {
      .name = "uuid",
      .summary = "Print UUIDs, ULIDs or TypeIDs, one a line; needs no store",
      .examples = {"firn uuid", "firn uuid -n 1000 --version 4", "firn uuid --format ulid",
                   "firn uuid --format typeid --prefix user"},
      .flags = {{"-n,--count", "N", "How many (default 1)"},
                {"--version", "V", "7 rises with time (default); 4 is random", {"7", "4"}},
                {"--format", "FORM", "uuid (default), ulid or typeid", {"uuid", "ulid", "typeid"}},
                {"--prefix", "NAME", "What a TypeID names, such as user"}},
      .run = run_uuid};
}

}  // namespace firn::cli
