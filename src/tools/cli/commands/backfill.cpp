#include <fmt/format.h>

#include <algorithm>

#include <firn/backfill.hpp>

#include "lib/backfill/schedule.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/audit/input/column_reader.hpp"
#include "tools/audit/input/input_file.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

audit::Look look_at_time(std::string_view cell) {
  // Small numbers are times too, in 1970.
  constexpr Timestamp believable = std::chrono::sys_days(std::chrono::year(1980) / 1 / 1);
  if (const auto time = parse_time(cell)) {
    return *time > believable ? audit::Look::typical : audit::Look::possible;
  }
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(cell, is_digit));
  return digits * 2 > cell.size() ? audit::Look::damaged : audit::Look::text;
}

audit::Naming name_of_times(std::string_view heading) {
  for (const std::string_view usual : {"created_at", "createdat", "created at", "created"}) {
    if (heading == usual) return audit::Naming::usual;
  }
  const auto has = [&](std::string_view word) { return heading.find(word) != heading.npos; };
  const bool related = has("time") || has("date") || has("creat") || heading.ends_with("_at") ||
                       heading.ends_with("_ms") || heading == "ts";
  return related ? audit::Naming::related : audit::Naming::other;
}

/// Every row must have a time, or the ids after it would land on the wrong rows.
class TimeSink final : public audit::CellSink {
 public:
  explicit TimeSink(const Layout& layout) : layout_(layout) {}

  Result<std::vector<Timestamp>> finish() && {
    if (!first_fault_) return std::move(times_);
    if (faults_ == 1) return *first_fault_;
    return Error(first_fault_->code(), fmt::format("{} ({} rows are refused in all)",
                                                   first_fault_->message(), with_commas(faults_)));
  }

  bool take(std::string_view cell, std::uint64_t line) override {
    const auto time = parse_time(cell);
    if (!time) return false;
    if (blank_line_) missing(*std::exchange(blank_line_, std::nullopt));
    // A pipe may bring rows that were made after it was opened.
    if (*time > now_) now_ = to_timestamp(wall_now());
    if (auto checked = check_backfill_time(layout_, *time, now_); !checked) {
      refuse(checked.error(), line);
    }
    times_.push_back(*time);
    return true;
  }
  void not_a_value(std::string_view cell, std::uint64_t line) override {
    refuse(parse_time(cell).error(), line);
  }
  void malformed(std::string_view row, std::string_view why, std::uint64_t line) override {
    refuse(invalid(fmt::format("{} {}", quote(row), why)), line);
  }
  void missing(std::uint64_t line) override {
    refuse(invalid("the row is empty or has no time; remove it or give it one, so that ids and "
                   "rows match line for line"),
           line);
  }
  /// psql prints NULL so. Only at the end is a blank line harmless.
  void blank(std::uint64_t line) override { blank_line_ = blank_line_.value_or(line); }

 private:
  void refuse(const Error& error, std::uint64_t line) {
    if (faults_++ == 0) first_fault_ = error.with_context(fmt::format("line {}", line));
  }

  const Layout& layout_;
  Timestamp now_;
  std::vector<Timestamp> times_;
  std::optional<std::uint64_t> blank_line_;
  std::optional<Error> first_fault_;
  std::uint64_t faults_ = 0;
};

Result<std::vector<Timestamp>> read_times(ByteSource source, const std::string& column,
                                          const Layout& layout) {
  TimeSink sink(layout);
  const auto reading = FIRN_TRY(audit::read_column(
      std::move(source),
      {.column = column, .contents = "times", .look = look_at_time, .naming = name_of_times},
      sink));

  if (reading.header_lines > 0 && !reading.column.empty()) {
    if (column.empty() && !parse_unsigned(reading.column) &&
        name_of_times(to_lower(reading.column)) == audit::Naming::other) {
      return invalid(
          fmt::format("line {}: {} is not a time; if it is a heading, give it as --column",
                      reading.header_lines, quote(reading.column)));
    }
    log(Severity::info, fmt::format("reading column {}; the ids are for the rows below line {}",
                                    quote(reading.column), reading.header_lines));
  }
  return std::move(sink).finish();
}

Result<void> print_backfilled(std::span<const Id> ids) {
  constexpr std::size_t batch_size = 8192;
  std::string buffer(batch_size * decimal_list_stride, '\0');
  while (!ids.empty()) {
    const auto batch = ids.first(std::min(ids.size(), batch_size));
    const char* const end = write_decimals(buffer.data(), batch, "\n");
    FIRN_TRY(print({buffer.data(), end}));
    ids = ids.subspan(batch.size());
  }
  return {};
}

Result<Exit> run_backfill(const Invocation& invocation) {
  const auto options = FIRN_TRY(invocation.options());

  audit::InputFile file(invocation.operands.empty() ? "-" : invocation.operands.front());
  auto source = FIRN_TRY(file.open());
  const auto times = read_times(std::move(source), invocation.text("column"), options.layout);
  if (!times) return times.error().with_context(printable(file.name()));

  const auto ids = FIRN_TRY(backfill(options, *times));
  FIRN_TRY(print_backfilled(ids));
  return Exit::done;
}

}  // namespace

Command backfill_command() {
  return {
      .name = "backfill",
      .summary = "Give old rows ids that carry their creation times",
      .examples = {"firn backfill < times.txt > ids.txt",
                   "firn backfill orders.csv --column created_at"},
      .operands = {.name = "FILE",
                   .help = "A time a line, CSV, TSV, a table or JSON; - or none is stdin",
                   .most = 1},
      .flags = {{"--column", "COLUMN", "The times' heading, number from 1, or dotted JSON path"}},
      .settings = {SettingGroup::store, SettingGroup::layout, SettingGroup::worker},
      .run = run_backfill,
  };
}

}  // namespace firn::cli
