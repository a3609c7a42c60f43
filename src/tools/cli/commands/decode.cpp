#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "lib/id/pasted_ids.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/audit/id_text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/input/column_reader.hpp"

namespace firn::cli {
namespace {

constexpr int most_bad_ids = 20;

// Decodes what it can, and names on stderr what it cannot.
class Decoder final : private input::CellSink {
 public:
  Decoder(std::vector<Layout> layouts, TextForm form, bool json, std::string column)
      : layouts_(std::move(layouts)),
        form_(form),
        json_(json),
        query_(audit::id_query(std::move(column))) {
    query_.pasted = query_.column.empty();
  }

  /// `argument` counts from 1, and is 0 for standard input.
  Result<void> read(ByteSource source, std::size_t argument) {
    argument_ = argument;
    const std::uint64_t cells_before = cells_;
    const auto reading = input::read_column(std::move(source), query_, *this);
    FIRN_TRY(flush());
    if (!reading) return reading.error();
    if (cells_ > cells_before) return {};
    if (reading->format == "JSON")
      return invalid(R"(the JSON has no "id"; name the member with --column)");
    // A word such as "valid" is taken for a heading, and an argument must be more than that.
    if (argument > 0) return complain(invalid("it holds no id"), 1);
    return {};
  }

  Result<void> flush() { return print(std::exchange(output_, {})); }
  bool saw_bad_id() const { return bad_ids_ > 0; }
  bool used_layout() const { return used_layout_; }

 private:
  Result<void> take(const input::Cell& cell) override {
    if (cell.kind == input::Cell::Kind::malformed) {
      return complain(invalid(fmt::format("{} {}", quote(cell.text), cell.why)), cell.line);
    }
    if (cell.kind != input::Cell::Kind::value) return {};
    ++cells_;
    const auto pieces = split_pasted_ids(cell.text);
    if (!pieces) return complain(pieces.error(), cell.line);
    for (const std::string_view piece : *pieces) {
      if (const auto added = add(piece); !added) FIRN_TRY(complain(added.error(), cell.line));
      if (output_.size() > 64 * 1024) FIRN_TRY(flush());
    }
    return {};
  }

  Result<void> add(std::string_view text) {
    const auto read = read_pasted_id(text, form_);
    if (!read) return with_hint(read.error(), text);
    if (const auto* const uuid = std::get_if<UuidText>(&*read)) {
      output_ += (json_ ? uuid->to_json() : describe(*uuid)) + '\n';
      return {};
    }
    for (const Layout& layout : layouts_) {
      const auto decoded = layout.decode(std::get<Id>(*read));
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

  static std::string describe(const UuidText& text) {
    std::string line = text.to_string().value() + "  ";
    if (const auto time = text.time()) line += format_time(*time) + "  ";
    if (text.form == UuidForm::uuid) return fmt::format("{}version={}", line, text.uuid.version());
    return fmt::format("{}uuid={}  ({})", line, text.uuid.to_string(), to_string(text.form));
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

  Result<void> complain(const Error& error, std::uint64_t line) {
    FIRN_TRY(flush());
    print_error(error.with_context(argument_ > 0 ? fmt::format("argument {}", argument_)
                                                 : fmt::format("line {}", line)));
    if (++bad_ids_ < most_bad_ids) return {};
    return invalid(fmt::format("stopped after {} bad ids", most_bad_ids));
  }

  std::vector<Layout> layouts_;
  TextForm form_;
  bool json_;
  input::ColumnQuery query_;
  std::size_t argument_ = 0;
  std::uint64_t cells_ = 0;
  std::string output_;
  bool used_layout_ = false;
  int bad_ids_ = 0;
};

Result<void> decode_standard_input(Decoder& decoder) {
  // What is decoded goes out before each read, so that typed and piped ids are answered at once.
  const ByteSource bytes = bytes_from_descriptor(STDIN_FILENO);
  const auto source = [&](std::span<char> buffer) -> Result<std::size_t> {
    FIRN_TRY(decoder.flush());
    return bytes(buffer);
  };
  return decoder.read(source, 0);
}

Result<Exit> run_decode(const Invocation& given) {
  Invocation invocation = given;
  const bool all = to_lower(invocation.text("layout")) == "all";
  if (invocation.has("layout") && !all)
    invocation.settings.emplace_back("layout", invocation.text("layout"));
  const auto options = FIRN_TRY(invocation.options());

  Decoder decoder(all ? Layout::named() : std::vector{options.layout},
                  text_form_named(invocation.text("from")), invocation.has("json"),
                  invocation.text("column"));
  const std::vector<std::string>& operands = invocation.operands;
  const bool from_input = operands.empty() || operands == std::vector<std::string>{"-"};
  if (from_input) FIRN_TRY(decode_standard_input(decoder));
  for (std::size_t i = 0; !from_input && i < operands.size(); ++i) {
    FIRN_TRY(decoder.read(bytes_from_memory(operands[i]), i + 1));
  }

  if (invocation.has("json") && !invocation.has("layout") && decoder.used_layout()) {
    std::fprintf(stderr, "firn: assumed the layout %s\n", options.layout.to_string().c_str());
  }
  return decoder.saw_bad_id() ? Exit::bad_usage : Exit::done;
}

}  // namespace

Command decode_command() {
  return {
      .name = "decode",
      .summary = "Show the time and fields of ids, UUIDs, ULIDs or TypeIDs",
      .examples = {"firn decode 1050118621198921728", "firn decode --layout all 175928847299117063",
                   "firn decode --json < ids.txt"},
      .operands = {"ID", "Ids or UUIDs; without any, they are read from standard input", 0,
                   Operands::any_number},
      .flags =
          {{"--layout", "LAYOUT|all", "The layout to assume (twitter), or every named one"},
           {"--from", "FORM", "How the ids are written (decimal)", {"decimal", "hex", "base32"}},
           {"--column", "COLUMN", "In a table or JSON: the ids' heading, number or dotted path"},
           {"--json", "", "Print a JSON object a line"}},
      .run = run_decode};
}

}  // namespace firn::cli
