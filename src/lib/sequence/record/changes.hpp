// The ways in which a sequence's definition changes. None of them can repeat a number or a text.
#pragma once

#include <string_view>

#include "lib/sequence/record/record.hpp"

namespace firn {

// These leave the record as it is when they refuse. `name` is for messages.

Result<void> alter_record(SequenceRecord& record, std::string_view name,
                          const SequenceChange& change);
void drop_record(SequenceRecord& record);
/// Starts a new sequence on the record of a dropped one, above all of its numbers.
Result<void> reuse_record(SequenceRecord& record, std::string_view name,
                          const SequenceDefinition& definition, WallTime now);

/// Whether `record` has, or keeps as an earlier one, every pattern that `known` does.
bool has_patterns_of(const SequenceRecord& record, const SequenceRecord& known);
/// Adds to what a restored store has all that a holder knows. Both must restart alike.
SequenceRecord lifted(SequenceRecord found, const SequenceRecord& known, WallTime now);

}  // namespace firn
