#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "stores/mysql/tables/tables.hpp"

namespace firn {
namespace {

struct TableKind {
  std::string_view source;
  std::string_view usual_table;
  std::shared_ptr<BlockTable> (*make)(const SequenceTable&, DatabaseGroup);
};

constexpr std::array table_kinds = {TableKind{"tddl", "sequence", tddl_table},
                                    TableKind{"leaf", "leaf_alloc", leaf_table},
                                    TableKind{"flickr", "Tickets64", flickr_table}};

constexpr std::uint64_t largest_table_block = 1'000'000'000;

// The name goes into statements, between backquotes.
bool is_table_name(std::string_view name) {
  return name.size() <= 64 && std::all_of(name.begin(), name.end(), [](char c) {
           return is_letter(c) || is_digit(c) || c == '_' || c == '$' || c == '-';
         });
}

Result<void> check_table_settings(const SequenceTable& table) {
  if (!is_table_name(table.table)) {
    return invalid(fmt::format(
        "{} is not a table's name: use up to 64 of A-Z a-z 0-9 _ $ -, and name the database in the "
        "URL",
        quote(table.table)));
  }
  if (table.block > largest_table_block) {
    return invalid(fmt::format("block must be {} or less", with_commas(largest_table_block)));
  }
  if (table.source == "leaf" && table.databases.size() > 1) {
    return invalid("two Leaf tables would give the same numbers: name one database");
  }
  if (table.source == "tddl") return check_tddl_settings(table);
  if (table.realign || !table.dao.empty() || table.dscount != 0 ||
      std::ranges::any_of(table.databases, is_off_slot)) {
    return invalid("realign, dao, dscount and OFF slots are only for tddl: remove them");
  }
  return {};
}

}  // namespace

Result<std::shared_ptr<BlockTable>> mysql_tables(const SequenceTable& table,
                                                 const EventHandler& on_event) {
  return no_throw([&]() -> Result<std::shared_ptr<BlockTable>> {
    const auto* kind = std::find_if(table_kinds.begin(), table_kinds.end(),
                                    [&](const TableKind& k) { return k.source == table.source; });
    if (kind == table_kinds.end()) {
      return invalid(
          fmt::format(R"(source must be "tddl", "leaf" or "flickr", not {})", quote(table.source)));
    }
    SequenceTable settings = table;
    if (settings.table.empty()) settings.table = kind->usual_table;
    FIRN_TRY(check_table_settings(settings));
    auto databases = FIRN_TRY(DatabaseGroup::open(settings, on_event));
    return kind->make(settings, std::move(databases));
  });
}

std::string describe_regression(const DatabaseGroup::Database& database, std::string_view name,
                                std::uint64_t reached) {
  return fmt::format(
      "{} has forgotten writes to the sequence {}, which had reached {}: numbers may "
      "have been issued twice; raise it above all that are in use",
      database.label, quote(name), reached);
}

Error column_is_full(const DatabaseGroup::Database& database, const std::string& table) {
  return {ErrorCode::sequence_exhausted,
          fmt::format("the table `{}` in {} has reached the end of its column, or of a signed "
                      "64-bit number: widen the column, or start another sequence",
                      table, database.label)};
}

bool overflowed(const MysqlConnection& sql) {
  constexpr std::array<unsigned, 3> out_of_range = {167, 1264, 1467};
  return std::count(out_of_range.begin(), out_of_range.end(), sql.last_error_number()) > 0;
}

}  // namespace firn
