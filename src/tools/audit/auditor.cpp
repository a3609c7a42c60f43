#include "tools/audit/auditor.hpp"

#include <algorithm>

#include "lib/id/pasted_ids.hpp"
#include "lib/text/strings.hpp"
#include "tools/audit/cause.hpp"
#include "tools/audit/id_text.hpp"
#include "tools/audit/log_reader.hpp"
#include "tools/audit/search.hpp"

namespace firn::audit {

/// Takes the cells of one input.
class Auditor::Intake final : public input::CellSink {
 public:
  explicit Intake(Auditor& auditor)
      : auditor_(auditor),
        form_(auditor.options_.notation.form),
        as_text_(auditor.options_.notation.kind == Notation::Kind::text),
        lines_before_(auditor.last_line_) {}

  void judge_rounding(Collection::Input& input) const {
    if (form_ != TextForm::decimal || auditor_.options_.exact) return;
    input.rounding = detector_.verdict();
    input.fits_doubles = detector_.all_fit_doubles();
  }

  Result<void> take(const input::Cell& cell) override {
    using Kind = input::Cell::Kind;
    Report& report = auditor_.report_;
    if (cell.kind == Kind::value) take_value(cell.text, cell.line);
    if (cell.kind == Kind::missing)
      note(report.nulls, {}, cell.line, [] { return "null or empty"; });
    if (cell.kind == Kind::malformed) {
      note(report.bad, cell.text, cell.line, [&] { return std::string(cell.why); });
    }
    return {};
  }

  Taken take_lines(std::string_view text, std::uint64_t line) override {
    Taken taken;
    while (form_ == TextForm::decimal && !as_text_ &&
           text.size() - taken.bytes >= digits_lookahead) {
      const char* const start = text.data() + taken.bytes;
      std::uint64_t id = 0;
      const std::size_t digits = read_digits(start, id);
      const std::size_t end = digits + (start[digits] == '\r' ? 1 : 0);
      if (digits == 0 || start[end] != '\n') break;
      add(id, line + taken.lines++);
      detector_.add(id);
      taken.bytes += end + 1;
    }
    return taken;
  }

 private:
  void take_value(std::string_view cell, std::uint64_t line) {
    Report& report = auditor_.report_;
    const IdCell read = as_text_ ? IdCell{} : read_id_cell(cell, form_);
    if (read.kind == IdCell::Kind::floating_point) {
      return note(report.rounded, cell, line,
                  [] { return "was rounded to floating point, as by a spreadsheet"; });
    }
    if (read.kind == IdCell::Kind::id) detector_.add(read.id);
    if (read.kind == IdCell::Kind::negative) ++report.negative;
    if (read.kind != IdCell::Kind::other) return add(read.id, line);

    if (as_text_ && std::ranges::any_of(cell, is_digit)) return add(cell, line);
    if (!as_text_ && may_be_128_bits(cell)) {
      if (const auto text = UuidText::parse(cell)) {
        const Uuid::Bytes& bytes = text->uuid.bytes();
        return add({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, line);
      }
    }
    note(report.bad, cell, line, [&] {
      return (as_text_ ? "has no digit, so it is no serial" : why_not_an_id(cell, form_)) +
             (line == 1 ? input::heading_hint(cell) : "");
    });
  }

  void add(std::string_view key, std::uint64_t line) {
    auditor_.last_line_ = lines_before_ + line;
    auditor_.collection_.texts.add(key, lines_before_ + line);
  }

  void add(std::uint64_t id, std::uint64_t line) {
    auditor_.last_line_ = lines_before_ + line;
    auditor_.collection_.index.add(id);
    auditor_.collection_.lines.add(lines_before_ + line);
  }

  template <typename Reason>
  void note(Findings& findings, std::string_view value, std::uint64_t line, Reason reason) {
    constexpr std::size_t longest = 60;
    if (findings.count++ >= auditor_.options_.limit) return;
    findings.listed.push_back(
        {.place = {auditor_.report_.files.size(), line},
         .value = printable(value.substr(0, longest)) + (value.size() > longest ? "..." : ""),
         .reason = reason()});
  }

  Auditor& auditor_;
  TextForm form_;
  bool as_text_;
  std::uint64_t lines_before_;
  RoundingDetector detector_;
};

Auditor::Auditor(AuditOptions options)
    : options_(std::move(options)),
      report_{.layout = options_.layout, .notation = options_.notation} {}

Result<void> Auditor::read(std::string name, ByteSource source) {
  Collection::Input input{.first_ordinal = collection_.index.size(), .lines_before = last_line_};
  const std::uint64_t ids_before = collection_.size();
  Intake intake(*this);
  auto reading = options_.match.empty()
                     ? input::read_column(std::move(source), id_query(options_.column), intake)
                     : read_matches(std::move(source), options_.match, intake);
  if (!reading) return reading.error().with_context(printable(name));

  intake.judge_rounding(input);
  collection_.inputs.push_back(input);
  report_.files.push_back({.name = std::move(name),
                           .reading = std::move(*reading),
                           .ids = collection_.size() - ids_before});
  return {};
}

Report Auditor::finish(Timestamp now, const std::function<void(double)>& progress) && {
  search(collection_, options_.limit, progress, report_);
  for (Duplicate& duplicate : report_.listed) {
    duplicate.cause = likely_cause(duplicate, report_, now);
  }
  return std::move(report_);
}

}  // namespace firn::audit
