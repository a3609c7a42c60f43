#include <fmt/core.h>
#include <unistd.h>

#include <firn/convert.hpp>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "lib/text/text_reader.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

constexpr std::size_t longest_convert_line = 1024;

Result<Conversion> conversion_asked_for(const Invocation& invocation) {
  Conversion conversion = {.prefix = invocation.text("prefix")};
  conversion.to = FIRN_TRY(parse_notation(invocation.text("to", "decimal")));
  if (invocation.has("from")) conversion.from = FIRN_TRY(parse_notation(invocation.text("from")));
  return conversion;
}

// The keys are read when a text first needs them, so that a host without them can do all the rest.
Result<std::string> convert_with_keys(std::string_view text, Conversion& conversion,
                                      const Options& options) {
  if (!conversion.keys && (conversion.to == Notation::public_id ||
                           conversion.from.value_or(notation_of(text)) == Notation::public_id)) {
    conversion.keys = FIRN_TRY(PublicIds::open(options));
  }
  return convert(text, conversion);
}

// A line comes out for each that goes in, so that the two columns can be put side by side.
Result<void> convert_lines(Conversion conversion, const Options& options) {
  std::string pending;
  const ByteSource input = bytes_from_descriptor(STDIN_FILENO);
  const auto flush_then_read = [&](std::span<char> buffer) -> Result<std::size_t> {
    FIRN_TRY(print(std::exchange(pending, {})));
    return input(buffer);
  };
  LineReader lines(flush_then_read, longest_convert_line);
  for (;;) {
    const auto line = FIRN_TRY(lines.next_line());
    if (!line) return print(pending);
    if (!trim(*line).empty()) {
      // The first line decides for all: some hex ids are digits only, and would pass for decimal.
      if (!conversion.from) conversion.from = notation_of(*line);
      const auto text = convert_with_keys(*line, conversion, options);
      if (!text) {
        FIRN_TRY(print(pending));
        return text.error().with_context(fmt::format(
            "line {}, read as {} (see --from)", lines.line_number(), to_string(*conversion.from)));
      }
      pending += *text;
    }
    pending += '\n';
  }
}

Result<Exit> run_convert(const Invocation& invocation) {
  const Options options = FIRN_TRY(invocation.options());
  Conversion conversion = FIRN_TRY(conversion_asked_for(invocation));
  if (invocation.operands.empty() || invocation.operands == std::vector<std::string>{"-"}) {
    FIRN_TRY(convert_lines(conversion, options));
    return Exit::done;
  }
  std::string texts;
  for (const std::string& operand : invocation.operands) {
    texts += FIRN_TRY(convert_with_keys(operand, conversion, options));
    texts += '\n';
  }
  return print_and_finish(texts);
}

}  // namespace

Command convert_command() {
  const std::vector<std::string> forms = {"decimal", "hex",  "base32", "public",
                                          "uuid",    "ulid", "typeid"};
  return {.name = "convert",
          .summary = "Write ids in another form, such as a public id; needs no store",
          .examples = {"firn convert 1050118621198921728 --to base32",
                       "firn convert 1042 --to public --prefix ord --public-key-file public.keys",
                       "firn uuid -n 3 | firn convert --to typeid --prefix user"},
          .operands = {"ID", "The ids; without any, one a line from standard input", 0,
                       Operands::any_number},
          .flags = {{"--to", "FORM", "decimal (default), hex, base32, public, uuid, ulid or typeid",
                     forms},
                    {"--from", "FORM", "The input's form, where its shape does not show it", forms},
                    {"--prefix", "NAME", "The prefix to write or, in reading, to insist on"}},
          .settings = {SettingGroup::public_ids},
          .run = run_convert};
}

}  // namespace firn::cli
