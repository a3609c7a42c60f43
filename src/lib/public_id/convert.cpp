#include <fmt/format.h>

#include <algorithm>

#include <firn/convert.hpp>
#include <firn/uuid_text.hpp>

#include "lib/id/text_form.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

bool is_wide(Notation notation) { return as_uuid_form(notation).has_value(); }

bool has_prefix(Notation notation) {
  return notation == Notation::public_id || notation == Notation::type_id;
}

TextForm text_form_of(Notation notation) {
  return as_text_form(notation).value_or(TextForm::decimal);
}

Result<std::string> convert_id(std::string_view text, Notation from, const Conversion& conversion) {
  const bool to_public = conversion.to == Notation::public_id;
  const bool from_public = from == Notation::public_id;
  // Opening with no file gives the error that says how to get a key.
  if ((to_public || from_public) && !conversion.keys) return PublicIds::open({}).error();
  const std::string_view own_prefix = PublicIds::prefix_of(text);
  const Id id = FIRN_TRY(from_public ? conversion.keys->from_public(text, own_prefix)
                                     : Id::parse(text, text_form_of(from)));
  if (!to_public) return id.to_string(text_form_of(conversion.to));
  if (conversion.prefix.empty() && !from_public) {
    return invalid("a public id needs a prefix that says what it names, such as ord");
  }
  return conversion.keys->to_public(id, conversion.prefix.empty() ? own_prefix : conversion.prefix);
}

Result<std::string> convert_uuid(std::string_view text, const Conversion& conversion) {
  UuidText value = FIRN_TRY(UuidText::parse(text));
  value.form = *as_uuid_form(conversion.to);
  if (conversion.to != Notation::type_id) {
    value.prefix.clear();
  } else if (!conversion.prefix.empty()) {
    value.prefix = conversion.prefix;
  }
  return value.to_string();
}

}  // namespace

std::string_view to_string(Notation notation) noexcept { return notation_name(notation); }

Result<Notation> parse_notation(std::string_view name) {
  if (const auto notation = find_notation(name)) return *notation;
  return invalid(fmt::format("{} is not one of {}", quote(name), fmt::join(notation_names, ", ")));
}

Notation notation_of(std::string_view text) noexcept {
  text = trim(text);
  if (const std::string_view prefix = PublicIds::prefix_of(text); !prefix.empty()) {
    return text.size() - prefix.size() - 1 > 22 ? Notation::type_id : Notation::public_id;
  }
  if (text.size() == 26) return Notation::ulid;
  if (text.size() >= 32) return Notation::uuid;
  const auto is_alphanumeric = [](char c) { return is_digit(c) || is_letter(c); };
  const bool is_number = std::ranges::all_of(text, is_digit) && !text.starts_with('0');
  if (is_number || !std::ranges::all_of(text, is_alphanumeric)) return Notation::decimal;
  if (text.size() == 16) return Notation::hex;
  return text.size() == 13 ? Notation::base32 : Notation::decimal;
}

Result<std::string> convert(std::string_view text, const Conversion& conversion) {
  text = trim(text);
  const Notation from = conversion.from.value_or(notation_of(text));
  if (is_wide(from) != is_wide(conversion.to)) {
    return invalid(fmt::format("{} reads as {}, which has {} bits, and {} has {}", quote(text),
                               to_string(from), is_wide(from) ? 128 : 64, to_string(conversion.to),
                               is_wide(from) ? 64 : 128));
  }
  if (!conversion.prefix.empty() && !has_prefix(conversion.to) &&
      PublicIds::prefix_of(text) != conversion.prefix) {
    return invalid(
        fmt::format("{} does not have the prefix {}", quote(text), quote(conversion.prefix)));
  }
  return is_wide(from) ? convert_uuid(text, conversion) : convert_id(text, from, conversion);
}

}  // namespace firn
