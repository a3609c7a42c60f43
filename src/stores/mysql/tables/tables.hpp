#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "lib/sequence/table/block_table.hpp"
#include "stores/mysql/tables/database_group.hpp"

namespace firn {

Result<void> check_tddl_settings(const SequenceTable& settings);

// Each takes settings whose `table` is checked and not empty.
std::shared_ptr<BlockTable> tddl_table(const SequenceTable& settings, DatabaseGroup databases);
std::shared_ptr<BlockTable> leaf_table(const SequenceTable& settings, DatabaseGroup databases);
std::shared_ptr<BlockTable> flickr_table(const SequenceTable& settings, DatabaseGroup databases);

/// The alarm's message for a counter that has been found below `reached`.
std::string describe_regression(const DatabaseGroup::Database& database, std::string_view name,
                                std::uint64_t reached);
/// The column cannot hold the numbers that were asked for.
Error column_is_full(const DatabaseGroup::Database& database, const std::string& table);
/// Whether the server refused the latest statement for that reason.
bool overflowed(const MysqlConnection& sql);

}  // namespace firn
