// The names of the text forms. Callers take different ones, so each words its own refusal.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include <firn/convert.hpp>
#include <firn/id.hpp>
#include <firn/uuid_text.hpp>

namespace firn {

/// In the order of Notation.
inline constexpr std::array<std::string_view, 7> notation_names = {
    "decimal", "hex", "base32", "public", "uuid", "ulid", "typeid"};

constexpr std::optional<Notation> find_notation(std::string_view name) {
  const auto* const found = std::ranges::find(notation_names, name);
  if (found == notation_names.end()) return std::nullopt;
  return static_cast<Notation>(found - notation_names.begin());
}

/// Empty unless it writes a 64-bit id in plain digits.
constexpr std::optional<TextForm> as_text_form(std::optional<Notation> notation) {
  if (notation == Notation::decimal) return TextForm::decimal;
  if (notation == Notation::hex) return TextForm::hex;
  if (notation == Notation::base32) return TextForm::base32;
  return std::nullopt;
}

/// Empty unless it writes 128 bits.
constexpr std::optional<UuidForm> as_uuid_form(std::optional<Notation> notation) {
  if (notation == Notation::uuid) return UuidForm::uuid;
  if (notation == Notation::ulid) return UuidForm::ulid;
  if (notation == Notation::type_id) return UuidForm::type_id;
  return std::nullopt;
}

constexpr Notation as_notation(UuidForm form) {
  if (form == UuidForm::uuid) return Notation::uuid;
  return form == UuidForm::ulid ? Notation::ulid : Notation::type_id;
}

constexpr std::string_view notation_name(Notation notation) {
  return notation_names[static_cast<std::size_t>(notation)];
}

constexpr std::optional<TextForm> find_text_form(std::string_view name) {
  return as_text_form(find_notation(name));
}

}  // namespace firn
