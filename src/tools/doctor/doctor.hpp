#pragma once

#include <string>

#include <firn/options.hpp>

#include "tools/doctor/finding.hpp"

namespace firn::doctor {

/// Whether a generator with these options would work here. Claims nothing and changes no record.
Findings examine_host(const Options& options);

/// The same of the `firn serve` at `url`, from its status. An Error if `url` is not a server's.
/// `ca_file` holds the authorities to trust for https; empty is the system's.
Result<Findings> examine_server(const std::string& url, const std::string& ca_file,
                                const Options& options);

}  // namespace firn::doctor
