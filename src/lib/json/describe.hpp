// The library's values as JSON, the same in the C API and over HTTP. It is slow to compile, so
// include it only in a .cpp file.
#pragma once

#include <nlohmann/json.hpp>

#include <chrono>
#include <optional>
#include <string>

#include <firn/layout.hpp>
#include <firn/sequence.hpp>
#include <firn/status.hpp>

namespace firn {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as in a host's name, are replaced.
std::string serialize(const Json& json);

/// As a string: JavaScript would round the number.
Json wide(std::uint64_t number);

template <typename Length>
Json millis_or_null(const std::optional<Length>& duration) {
  return duration ? Json(std::chrono::milliseconds(*duration).count()) : Json();
}

Json describe(const std::optional<Error>& error);
Json describe(const Layout& layout);
Json describe(const Status& status);
Json describe(const SequenceStatus& sequence);

}  // namespace firn
