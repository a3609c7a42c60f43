#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include <firn/uuid.hpp>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "lib/text/text_reader.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/pasted_ids.hpp"

namespace firn::cli {
namespace {

constexpr std::size_t longest_pasted_line = 16 * 1024 * 1024;
constexpr int most_bad_ids = 20;

// Decodes what it can, and names on stderr what it cannot.
class Decoder {
 public:
  Decoder(std::vector<Layout> layouts, TextForm form, bool json)
      : layouts_(std::move(layouts)), form_(form), json_(json) {}

  /// `where` is "line" or "argument".
  Result<void> add_line(std::string_view line, std::string_view where, std::uint64_t number) {
    const auto pieces = split_pasted_ids(line);
    if (!pieces) return complain(pieces.error(), where, number);
    const bool heading = !any_piece_ && pieces->size() == 1 && to_lower(pieces->front()) == "id";
    any_piece_ = any_piece_ || !pieces->empty();
    if (heading) return {};
    for (std::string_view piece : *pieces) {
      auto added = add(piece);
      if (!added) added = complain(added.error(), where, number);
      if (added && output_.size() > 64 * 1024) added = flush();
      if (!added) return added;
    }
    return {};
  }

  Result<void> flush() { return print(std::exchange(output_, {})); }
  bool saw_bad_id() const { return bad_ids_ > 0; }
  bool used_layout() const { return used_layout_; }

 private:
  Result<void> add(std::string_view text) {
    if (text.size() >= 32 && text.find_first_not_of("0123456789") != std::string_view::npos) {
      const auto uuid = FIRN_TRY(Uuid::parse(text));
      output_ += (json_ ? uuid.to_json() : describe(uuid)) + '\n';
      return {};
    }
    if (form_ == TextForm::hex && to_lower(text.substr(0, 2)) == "0x") text.remove_prefix(2);
    const auto id = Id::parse(text, form_);
    if (!id) return with_hint(id.error(), text);
    for (const Layout& layout : layouts_) {
      const auto decoded = layout.decode(*id);
      if (!decoded && layouts_.size() == 1) return decoded.error();
      if (decoded) output_ += describe(*decoded, layout) + '\n';
    }
    used_layout_ = true;
    return {};
  }

  Error with_hint(const Error& error, std::string_view text) const {
    if (form_ != TextForm::decimal) return error;
    if (Id::parse(text, TextForm::hex)) return invalid(error.message() + "; try --from hex");
    if (Id::parse(text, TextForm::base32)) return invalid(error.message() + "; try --from base32");
    return error;
  }

  static std::string describe(const Uuid& uuid) {
    const auto time = uuid.time();
    return fmt::format("{}  {}version={}", uuid.to_string(), time ? format_time(*time) + "  " : "",
                       uuid.version());
  }

  std::string describe(const DecodedId& id, const Layout& layout) const {
    if (json_) {
      std::string json = id.to_json();
      if (layouts_.size() > 1)
        json.insert(json.size() - 1, fmt::format(R"(,"layout":"{}")", layout.name()));
      return json;
    }
    std::string text = fmt::format("{}  {} ", id.id.bits(), format_time(id.time));
    for (const FieldValue& field : id.fields)
      text += fmt::format(" {}={}", field.name, field.value);
    return fmt::format("{}  (layout {})", text, layout.to_string());
  }

  Result<void> complain(const Error& error, std::string_view where, std::uint64_t number) {
    FIRN_TRY(flush());
    print_error(error.with_context(fmt::format("{} {}", where, number)));
    if (++bad_ids_ < most_bad_ids) return {};
    return invalid(fmt::format("stopped after {} bad ids", most_bad_ids));
  }

  std::vector<Layout> layouts_;
  TextForm form_;
  bool json_;
  std::string output_;
  bool any_piece_ = false;
  bool used_layout_ = false;
  int bad_ids_ = 0;
};

Result<void> decode_standard_input(Decoder& decoder) {
  // What is decoded goes out before each read, so that typed and piped ids are answered at once.
  const ByteSource input = bytes_from_descriptor(STDIN_FILENO);
  LineReader lines(
      [&](std::span<char> buffer) -> Result<std::size_t> {
        FIRN_TRY(decoder.flush());
        return input(buffer);
      },
      longest_pasted_line);
  for (;;) {
    const auto line = FIRN_TRY(lines.next_line());
    if (!line) return {};
    FIRN_TRY(decoder.add_line(*line, "line", lines.line_number()));
  }
}

Result<Exit> run_decode(const Invocation& given) {
  Invocation invocation = given;
  const bool all = to_lower(invocation.text("layout")) == "all";
  if (invocation.has("layout") && !all)
    invocation.settings.emplace_back("layout", invocation.text("layout"));
  const auto options = FIRN_TRY(invocation.options());

  Decoder decoder(all ? Layout::named() : std::vector{options.layout},
                  text_form_named(invocation.text("from")), invocation.has("json"));
  const std::vector<std::string>& operands = invocation.operands;
  const bool from_input = operands.empty() || operands == std::vector<std::string>{"-"};
  Result<void> done = from_input ? decode_standard_input(decoder) : Result<void>();
  for (std::size_t i = 0; !from_input && done && i < operands.size(); ++i) {
    done = decoder.add_line(operands[i], "argument", i + 1);
  }
  if (done) done = decoder.flush();
  if (!done) return done.error();

  if (invocation.has("json") && !invocation.has("layout") && decoder.used_layout()) {
    std::fprintf(stderr, "firn: assumed the layout %s\n", options.layout.to_string().c_str());
  }
  return decoder.saw_bad_id() ? Exit::bad_usage : Exit::done;
}

}  // namespace

Command decode_command() {
  return {
      .name = "decode",
      .summary = "Show the time and fields of ids or UUIDs",
      .examples = {"firn decode 1050118621198921728", "firn decode --layout all 175928847299117063",
                   "firn decode --json < ids.txt"},
      .operands = {"ID", "Ids or UUIDs; without any, they are read from standard input", 0,
                   Operands::any_number},
      .flags =
          {{"--layout", "LAYOUT|all", "The layout to assume (twitter), or every named one"},
           {"--from", "FORM", "How the ids are written (decimal)", {"decimal", "hex", "base32"}},
           {"--json", "", "Print a JSON object a line"}},
      .run = run_decode};
}

}  // namespace firn::cli
