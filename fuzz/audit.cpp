// The auditor's input.
#include "target.hpp"
#include "tools/audit/auditor.hpp"
#include "tools/audit/input/json_scanner.hpp"
#include "tools/audit/input/rows.hpp"

namespace firn::fuzz {
namespace {

Result<audit::Report> audit_text(std::string_view text, audit::AuditOptions options) {
  audit::Auditor auditor(std::move(options));
  if (auto read = auditor.read("input", bytes_from_memory(text)); !read) return read.error();
  return std::move(auditor).finish({});
}

void test_counts_add_up(std::string_view input) {
  const auto report = audit_text(input, {.form = static_cast<TextForm>(input.size() % 5 % 3),
                                         .column = input.size() % 7 == 0 ? "2" : "",
                                         .limit = 3});
  if (!accepted(report)) return;
  REQUIRE(report->ids == report->files.at(0).ids);
  REQUIRE(report->distinct + report->duplicates <= report->ids);
  std::uint64_t attributed = 0;
  for (const auto& worker : report->workers) attributed += worker.ids;
  REQUIRE(attributed + report->unattributed == report->ids);
  for (const auto& duplicate : report->listed) {
    REQUIRE(duplicate.places.size() == std::min<std::uint64_t>(duplicate.count, 10));
    REQUIRE(duplicate.places.back().line <= audit::count_line_ends(input) + 1);
  }
  REQUIRE(audit::format_text(*report, 3).find('\x1b') == std::string::npos);
  const std::string json = audit::format_json(*report);
  require_fit_message(
      std::string_view(json).substr(0, std::min<std::size_t>(json.size() - 1, 8000)));
}

/// Whatever a quoted cell holds, it neither hides an id nor adds one.
void test_quoted_cell_stays_text(std::string_view input) {
  std::string note;
  for (const char c : input) {
    if (c != '\0') note.append(c == '"' ? 2 : 1, c);
  }
  const std::string text =
      "sep=,\nid,note\n1050118621198921728,\"" + note + "\"\n1050118621198921728,\n";
  const audit::Report report = audit_text(text, {.column = "id"}).value();
  REQUIRE(report.ids == 2 && report.bad.count == 0);
  REQUIRE(report.listed.at(0).places.at(1).line == audit::count_line_ends(text));
}

/// Where the input is cut into chunks changes nothing.
void test_rows_in_chunks(std::string_view input) {
  for (const audit::Dialect& dialect :
       {audit::Dialect{.delimiter = ','}, {.drawing = audit::Drawing::from_rule("+---+---+")}}) {
    audit::Row whole;
    REQUIRE(audit::split_row(input, true, dialect, whole));
    for (std::size_t size = 0; size < std::min<std::size_t>(input.size(), 24); ++size) {
      audit::Row row;
      if (!audit::split_row(input.substr(0, size), false, dialect, row)) continue;
      REQUIRE(row.size == whole.size && row.lines == whole.lines && row.cells == whole.cells);
    }
  }
}

std::string json_tokens(ByteSource source) {
  audit::TextWindow window(std::move(source));
  audit::JsonScanner scanner(window);
  for (std::string tokens;;) {
    const auto token = scanner.next();
    // How far the tokens get before a fault in the encoding shows does depend on the chunks.
    if (!token) return "refused";
    if (token->kind == audit::JsonToken::Kind::end) return tokens;
    tokens.append(std::to_string(scanner.line())).append(token->text) += char(token->kind);
  }
}

void test_json_in_chunks(std::string_view input) {
  const ByteSource whole = bytes_from_memory(input);
  REQUIRE(json_tokens(bytes_from_memory(input)) ==
          json_tokens([&](std::span<char> buffer) { return whole(buffer.first(3)); }));
}

}  // namespace

void test(std::string_view input) {
  test_counts_add_up(input);
  test_quoted_cell_stays_text(input);
  test_rows_in_chunks(input);
  test_json_in_chunks(input);
}

}  // namespace firn::fuzz
