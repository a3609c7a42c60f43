#pragma once

#include <string>

#include <firn/options.hpp>

namespace firn {

/// The defaults, with a TOML file's settings. Its relative paths start at its own directory. Errors
/// name the file and the line.
Result<Options> read_config_file(const std::string& path);

}  // namespace firn
