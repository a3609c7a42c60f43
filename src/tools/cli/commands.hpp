// The commands, each in the file of its name under commands/.
#pragma once

#include "tools/cli/command.hpp"

namespace firn::cli {

Command next_command();
Command decode_command();
Command bounds_command();
Command layout_command();
Command uuid_command();
Command convert_command();
Command keygen_command();
Command sequence_command();
Command backfill_command();
Command workers_command();
Command namespaces_command();
Command recover_command();
Command init_command();
Command store_command();
Command serve_command();
Command sql_command();
Command audit_command();
Command simulate_command();
Command doctor_command();
Command manual_command();
Command completion_command();

}  // namespace firn::cli
