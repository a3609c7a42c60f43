#pragma once

#include <string_view>

#include <firn/sequence.hpp>

#include "lib/sequence/calendar.hpp"

namespace firn {

Result<void> check_sequence_name(std::string_view name);
/// Checks all but the time zone, which depends on the host.
Result<void> check_definition(const SequenceDefinition& definition);
Result<void> check_sequence_timing(const SequenceOptions& options);

Error no_such_sequence(std::string_view name);
Error sequence_closed(std::string_view name);

/// Sets `rate`, and `time_left` from `remaining`, unless the counter restarts before that.
void set_forecast(SequenceInfo& info, double rate, const Calendar& calendar, WallTime now);

}  // namespace firn
