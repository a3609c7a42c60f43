#include "tools/audit/auditor.hpp"

#include <algorithm>

#include "lib/text/strings.hpp"
#include "tools/audit/cause.hpp"
#include "tools/audit/id_text.hpp"
#include "tools/audit/search.hpp"

namespace firn::audit {

/// Takes the cells of one input.
class Auditor::Intake final : public CellSink {
 public:
  explicit Intake(Auditor& auditor)
      : auditor_(auditor), form_(auditor.options_.form), lines_before_(auditor.last_line_) {}

  Rounding rounding() const {
    return form_ == TextForm::decimal && !auditor_.options_.exact ? detector_.verdict()
                                                                  : Rounding::none;
  }

  bool take(std::string_view cell, std::uint64_t line) override {
    const IdCell read = read_id_cell(cell, form_);
    if (read.kind == IdCell::Kind::id) add(read.id, line);
    if (read.kind == IdCell::Kind::floating_point) {
      note(auditor_.report_.rounded, cell, line,
           [] { return "was rounded to floating point, as by a spreadsheet"; });
    }
    return read.kind != IdCell::Kind::other;
  }

  Taken take_lines(std::string_view text, std::uint64_t line) override {
    Taken taken;
    while (form_ == TextForm::decimal && text.size() - taken.bytes >= digits_lookahead) {
      const char* const start = text.data() + taken.bytes;
      std::uint64_t id = 0;
      const std::size_t digits = read_digits(start, id);
      const std::size_t end = digits + (start[digits] == '\r' ? 1 : 0);
      if (digits == 0 || start[end] != '\n') break;
      add(id, line + taken.lines++);
      taken.bytes += end + 1;
    }
    return taken;
  }

  void not_a_value(std::string_view cell, std::uint64_t line) override {
    note(auditor_.report_.bad, cell, line, [&] { return why_not_an_id(cell, form_); });
  }
  void malformed(std::string_view row, std::string_view why, std::uint64_t line) override {
    note(auditor_.report_.bad, row, line, [&] { return std::string(why); });
  }
  void missing(std::uint64_t line) override {
    note(auditor_.report_.nulls, {}, line, [] { return "null or empty"; });
  }

 private:
  void add(std::uint64_t id, std::uint64_t line) {
    auditor_.last_line_ = lines_before_ + line;
    auditor_.collection_.index.add(id);
    auditor_.collection_.lines.add(lines_before_ + line);
    detector_.add(id);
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
  std::uint64_t lines_before_;
  RoundingDetector detector_;
};

Auditor::Auditor(AuditOptions options)
    : options_(std::move(options)), report_{.layout = options_.layout, .form = options_.form} {}

Result<void> Auditor::read(std::string name, ByteSource source) {
  Collection::Input input{.first_ordinal = collection_.index.size(), .lines_before = last_line_};
  Intake intake(*this);
  auto reading = read_column(std::move(source), id_query(options_.column, options_.form), intake);
  if (!reading) return reading.error().with_context(printable(name));

  input.rounding = intake.rounding();
  collection_.inputs.push_back(input);
  report_.files.push_back({.name = std::move(name),
                           .reading = std::move(*reading),
                           .ids = collection_.index.size() - input.first_ordinal});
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
