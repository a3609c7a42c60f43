#pragma once

#include <optional>
#include <string_view>

#include <firn/id.hpp>

namespace firn {

/// "decimal", "hex" or "base32". Callers take other names too, so each words its own refusal.
constexpr std::optional<TextForm> find_text_form(std::string_view name) {
  if (name == "decimal") return TextForm::decimal;
  if (name == "hex") return TextForm::hex;
  if (name == "base32") return TextForm::base32;
  return std::nullopt;
}

}  // namespace firn
