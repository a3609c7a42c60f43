#include "stores/mysql/tables/counter_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/platform/assign.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {

CounterTable::CounterTable(std::string table, Columns columns, DatabaseGroup databases)
    : table_(std::move(table)), columns_(columns), databases_(std::move(databases)) {}

Result<std::vector<CounterTable::Counter>> CounterTable::select(
    Database& database, std::optional<std::string_view> name, bool lock, Deadline deadline) const {
  std::string sql = fmt::format("SELECT `{}`, `{}`, {} FROM `{}`", columns_.name, columns_.counter,
                                columns_.step, table_);
  if (name) sql += fmt::format(" WHERE `{}` = ?", columns_.name);
  if (lock) sql += " FOR UPDATE";
  const auto found =
      FIRN_TRY(database.sql->execute(sql, name ? SqlParameters{*name} : SqlParameters{}, deadline));
  if (name && found.rows.size() > 1) {
    return invalid(fmt::format("the table `{}` in {} has several rows for {}: keep the highest",
                               table_, database.label, quote(*name)));
  }

  std::vector<Counter> counters;
  for (const auto& row : found.rows) {
    // The column's collation may ignore case and trailing spaces; firn's names do not.
    if (!row.at(0) || (name && *row[0] != *name)) continue;
    const auto value = parse_unsigned(row.at(1).value_or(""));
    const auto step = parse_unsigned(row.at(2).value_or("")).value_or(0);
    if (value && *value <= max_sequence_number && step > 0 && step <= INT32_MAX) {
      counters.push_back({*row[0], *value, step});
    } else if (name) {
      return invalid(fmt::format(
          "the row {} of `{}` in {} needs a `{}` of 0 or more and a step of 1 or more: correct it",
          quote(*name), table_, database.label, columns_.counter));
    }
  }
  return counters;
}

Result<std::vector<BlockTable::Row>> CounterTable::rows(std::optional<std::string_view> name,
                                                        Deadline deadline) {
  std::map<std::string, std::uint64_t> next;
  const auto read =
      databases_.on_each(deadline, [&](Database& database, Deadline by) -> Result<void> {
        FIRN_TRY(database.sql->check(table_, by));
        const auto counters = FIRN_TRY(select(database, name, false, by));
        for (const Counter& counter : counters) {
          const auto rise = plan(database, counter, 1);
          if (!rise && name) return rise.error();
          const std::uint64_t first = rise ? rise->blocks.front().first : counter.value;
          next[counter.name] =
              std::max(next[counter.name], std::min(first, max_sequence_number + 1));
        }
        return {};
      });
  if (!read) return read.error();
  std::vector<Row> all;
  all.reserve(next.size());
  for (const auto& [row_name, number] : next) all.push_back({row_name, number});
  return all;
}

Result<BlockTable::Reservation> CounterTable::reserve(std::string_view name, std::uint64_t count,
                                                      Deadline deadline) {
  Reservation reserved;
  FIRN_TRY(databases_.in_turn(deadline, [&](Database& database, Deadline by) -> Result<void> {
    // Near the end of the column, a smaller block may still fit.
    for (std::uint64_t asked = std::min<std::uint64_t>(count, 1ULL << 62);; asked /= 2) {
      auto raised = assign(reserved, raise(database, name, asked, by));
      if (raised || asked == 1 || raised.error().code() != ErrorCode::sequence_exhausted) {
        return raised;
      }
    }
  }));
  return reserved;
}

Result<BlockTable::Reservation> CounterTable::raise(Database& database, std::string_view name,
                                                    std::uint64_t count, Deadline deadline) {
  std::uint64_t& written = written_[{database.index, std::string(name)}];
  bool regressed = false;
  Rise rise;
  const auto committed = database.sql->transaction(
      table_,
      [&]() -> Result<void> {
        const auto counters = FIRN_TRY(select(database, name, true, deadline));
        if (counters.empty()) {
          return Error(ErrorCode::unknown_sequence,
                       fmt::format("the table `{}` in {} has no row {}: insert one", table_,
                                   database.label, quote(name)));
        }
        Counter lifted = counters.front();
        regressed = lifted.value < written;
        lifted.value = std::max(lifted.value, written);
        auto planned = FIRN_TRY(plan(database, lifted, count));
        rise = std::move(planned);
        if (rise.value > max_sequence_number || rise.blocks.back().end - 1 > max_sequence_number) {
          return column_is_full(database, table_);
        }
        return update(database, counters.front(), rise.value, deadline);
      },
      deadline);
  // I1, I4: the blocks count only once the commit is acknowledged.
  if (!committed) return committed.error();
  Reservation reserved{std::move(rise.blocks)};
  if (regressed) reserved.regression = describe_regression(database, name, written);
  written = rise.value;
  return reserved;
}

// The row's lock spares retries. Safety rests on the condition, which holds without transactions
// too.
Result<void> CounterTable::update(Database& database, const Counter& from, std::uint64_t to,
                                  Deadline deadline) const {
  const auto updated = database.sql->execute(
      fmt::format("UPDATE `{0}` SET `{1}` = ?{2} WHERE `{3}` = ? AND `{1}` = ?", table_,
                  columns_.counter, columns_.also_set, columns_.name),
      {static_cast<std::int64_t>(to), from.name, static_cast<std::int64_t>(from.value)}, deadline);
  if (!updated)
    return overflowed(*database.sql) ? column_is_full(database, table_) : updated.error();
  if (updated->affected_rows != 1) {
    return Error(ErrorCode::store_unavailable,
                 fmt::format("another client changed the row {} in {}: try again", quote(from.name),
                             database.label),
                 std::chrono::milliseconds(1));
  }
  // Outside strict mode, a server cuts a value down to its column without an error.
  const auto stored = FIRN_TRY(select(database, from.name, false, deadline));
  if (stored.empty() || stored.front().value < to) return column_is_full(database, table_);
  return {};
}

}  // namespace firn
