// Ids as people paste them, for `firn decode` and the server alike.
#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include <firn/id.hpp>
#include <firn/result.hpp>
#include <firn/uuid_text.hpp>

namespace firn {

/// The pieces of a line among spaces, quotes, commas and brackets. They are not checked, except
/// that one number with thousands separators is refused.
Result<std::vector<std::string_view>> split_pasted_ids(std::string_view line);

/// Whether a text is for UuidText::parse() and not for Id::parse().
bool may_be_128_bits(std::string_view piece);

/// One piece: an id in `form`, or a UUID, ULID or TypeID.
Result<std::variant<Id, UuidText>> read_pasted_id(std::string_view piece, TextForm form);

}  // namespace firn
