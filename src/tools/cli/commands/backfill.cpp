#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include <firn/backfill.hpp>

#include "lib/backfill/schedule.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/output.hpp"
#include "tools/input/input_file.hpp"
#include "tools/input/time_format.hpp"

namespace firn::cli {
namespace {

struct OldRows {
  std::vector<Timestamp> times;
  /// Each row's key as a cell of CSV, with a zero byte after it. Empty without --key.
  std::string keys;
};

/// Every row must have a time, or the ids after it would land on the wrong rows.
class OldRowSink final : public input::CellSink {
 public:
  OldRowSink(const Layout& layout, const input::TimeFormat& format, bool keyed)
      : layout_(layout), format_(format), keyed_(keyed) {}

  Result<OldRows> finish() && {
    if (!first_fault_) return std::move(rows_);
    if (faults_ == 1) return *first_fault_;
    return Error(first_fault_->code(), fmt::format("{} ({} rows are refused in all)",
                                                   first_fault_->message(), with_commas(faults_)));
  }

  Result<void> take(const input::Cell& cell) override {
    // psql prints a lone NULL so. At the end, or where rows have keys, a blank line is harmless.
    if (cell.kind == input::Cell::Kind::blank) {
      if (!keyed_ && blank_line_ == 0) blank_line_ = cell.line;
      return {};
    }
    if (blank_line_ != 0) refuse(no_time(), std::exchange(blank_line_, 0));
    if (const auto added = add(cell); !added) refuse(added.error(), cell.line);
    return {};
  }

 private:
  static Error no_time() {
    return invalid(
        "the row is empty or has no time; remove it or give it one, so that every row "
        "gets its own id");
  }

  Result<void> add(const input::Cell& cell) {
    if (cell.kind == input::Cell::Kind::missing) return no_time();
    if (cell.kind == input::Cell::Kind::malformed) {
      return invalid(fmt::format("{} {}", quote(cell.text), cell.why));
    }
    const auto time = format_.read(cell.text);
    if (!time) {
      return invalid(time.error().message() +
                     (cell.line == 1 ? input::heading_hint(cell.text) : ""));
    }
    // A pipe may bring rows that were made after it was opened.
    if (*time > now_) now_ = to_timestamp(wall_now());
    FIRN_TRY(check_backfill_time(layout_, *time, now_));
    rows_.times.push_back(*time);
    return keyed_ ? add_key(cell.key) : Result<void>();
  }

  Result<void> add_key(std::string_view key) {
    if (trim(key).empty() || key == "\\N" || key == "NULL") return invalid("the row has no key");
    if (key.find('\0') != std::string_view::npos) return invalid("the key holds a zero byte");
    const std::string_view mark =
        key.find_first_of("\",\r\n") == std::string_view::npos ? "" : "\"";
    rows_.keys += mark;
    for (const char c : key) rows_.keys.append(c == '"' ? 2 : 1, c);
    rows_.keys.append(mark) += '\0';
    return {};
  }

  void refuse(const Error& error, std::uint64_t line) {
    if (faults_++ == 0) first_fault_ = error.with_context(fmt::format("line {}", line));
  }

  const Layout& layout_;
  const input::TimeFormat& format_;
  bool keyed_;
  Timestamp now_;
  OldRows rows_;
  /// The first of the blank lines since the last row, or 0.
  std::uint64_t blank_line_ = 0;
  std::optional<Error> first_fault_;
  std::uint64_t faults_ = 0;
};

Result<input::TimeFormat> time_format_of(const Invocation& invocation) {
  using Repeated = input::TimeFormat::Repeated;
  const std::string hour = invocation.text("repeated-hour");
  return input::TimeFormat::make(invocation.text("time-format"), invocation.text("zone"),
                                 hour.empty()      ? Repeated::refuse
                                 : hour == "later" ? Repeated::later
                                                   : Repeated::earlier);
}

Result<OldRows> read_old_rows(ByteSource source, const Invocation& invocation,
                              const input::TimeFormat& format, const Layout& layout) {
  const auto query = format.query(invocation.text("column"), invocation.text("key"));
  OldRowSink sink(layout, format, !query.key.empty());
  const auto reading = FIRN_TRY(input::read_column(std::move(source), query, sink));
  if (reading.header_lines > 0 && !reading.column.empty()) {
    log(Severity::info, fmt::format("reading column {}; the ids are for the rows below line {}",
                                    quote(reading.column), reading.header_lines));
  }
  return std::move(sink).finish();
}

Result<void> print_with_keys(std::span<const Id> ids, std::string_view keys) {
  std::string text;
  for (const Id id : ids) {
    const std::string_view key = keys.substr(0, keys.find('\0'));
    keys.remove_prefix(key.size() + 1);
    fmt::format_to(std::back_inserter(text), "{},{}\n", key, id.bits());
    if (text.size() > 64 * 1024) FIRN_TRY(print(std::exchange(text, {})));
  }
  return print(text);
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
  const auto format = FIRN_TRY(time_format_of(invocation));

  input::InputFile file(invocation.operands.empty() ? "-" : invocation.operands.front());
  auto source = FIRN_TRY(file.open());
  const auto rows = read_old_rows(std::move(source), invocation, format, options.layout);
  if (!rows) return rows.error().with_context(printable(file.name()));

  const auto ids = FIRN_TRY(backfill(options, rows->times));
  FIRN_TRY(rows->keys.empty() ? print_backfilled(ids) : print_with_keys(ids, rows->keys));
  return Exit::done;
}

}  // namespace

Command backfill_command() {
  return {
      .name = "backfill",
      .summary = "Give old rows ids that carry their creation times",
      .examples = {"firn backfill < times.txt > ids.txt",
                   "firn backfill orders.csv --column created_at --key order_no",
                   "firn backfill orders.csv --time-format '%d.%m.%Y %H:%M' --zone Europe/Berlin"},
      .operands = {.name = "FILE",
                   .help = "A time a line, CSV, TSV, a table or JSON; - or none is stdin",
                   .most = 1},
      .flags = {{"--column", "COLUMN", "The times' heading, number from 1, or dotted JSON path"},
                {"--key", "COLUMN", "Print this column before each id, as CSV"},
                {"--time-format", "FORMAT",
                 "unix, unix_ms, unix_us, unix_ns, or a pattern as for strptime"},
                {"--zone", "ZONE", "The zone of times that state none: a name or an offset (UTC)"},
                {"--repeated-hour",
                 "WHICH",
                 "How to read a time that came twice in the zone",
                 {"earlier", "later"}}},
      .settings = {SettingGroup::store, SettingGroup::layout, SettingGroup::worker},
      .run = run_backfill,
  };
}

}  // namespace firn::cli
