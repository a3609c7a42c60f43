// From one way of writing an id to another, as `firn convert` does it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <firn/public_id.hpp>
#include <firn/result.hpp>

namespace firn {

/// The first four write 64 bits, and the others 128.
enum class Notation { decimal, hex, base32, public_id, uuid, ulid, type_id };

/// "decimal", "hex", "base32", "public", "uuid", "ulid" and "typeid".
FIRN_API std::string_view to_string(Notation notation) noexcept;
FIRN_API Result<Notation> parse_notation(std::string_view name);

/// The notation that a text's shape shows. A number without leading zeros is always decimal.
FIRN_API Notation notation_of(std::string_view text) noexcept;

struct Conversion {
  Notation to = Notation::decimal;
  /// Unset: notation_of() the text.
  std::optional<Notation> from;
  /// Of the public id or TypeID that is made; else the prefix that the text must have, if any.
  std::string prefix;
  /// Needed to make or read a public id.
  std::optional<PublicIds> keys;
};

FIRN_API Result<std::string> convert(std::string_view text, const Conversion& conversion);

}  // namespace firn
