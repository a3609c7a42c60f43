#pragma once

#include <string_view>

#include <firn/sequence.hpp>

namespace firn {

Result<void> check_sequence_name(std::string_view name);
/// Checks all but the time zone, which depends on the host.
Result<void> check_definition(const SequenceDefinition& definition);

Error no_such_sequence(std::string_view name);
Error sequence_closed(std::string_view name);

/// Sets `rate`, and `time_left` from `remaining`.
void set_forecast(SequenceInfo& info, double rate);

}  // namespace firn
