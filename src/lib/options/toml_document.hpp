// The config file as TOML, before its keys mean anything.
#pragma once

#include <string>

#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 4
#include <toml++/toml.h>

#include <firn/result.hpp>

namespace firn {

/// Its errors name the line, and never repeat what stands there, which may be a secret.
Result<toml::table> parse_toml(std::string text);

}  // namespace firn
