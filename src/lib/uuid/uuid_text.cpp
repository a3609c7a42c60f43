#include <fmt/format.h>

#include <firn/uuid_text.hpp>

#include "lib/id/crockford.hpp"
#include "lib/id/text_form.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

constexpr std::size_t ulid_digits = 26;

Bits128 bits_of(const Uuid& uuid) {
  Bits128 bits = 0;
  for (const std::uint8_t byte : uuid.bytes()) bits = bits << 8 | byte;
  return bits;
}

Result<Uuid> read_ulid_digits(std::string_view digits) {
  auto bits = digits.size() == ulid_digits ? read_crockford(digits) : std::nullopt;
  if (!bits) return invalid("it needs 26 digits, without I, L, O or U, and the first at most 7");
  Uuid::Bytes bytes{};
  for (std::size_t i = bytes.size(); i-- > 0; *bits >>= 8) {
    bytes[i] = static_cast<std::uint8_t>(*bits);
  }
  return Uuid(bytes);
}

Result<Uuid> read_type_id(std::string_view prefix, std::string_view digits) {
  FIRN_TRY(check_prefix(prefix));
  if (to_lower(digits) != digits) return invalid("it must be in lower case");
  return read_ulid_digits(digits);
}

}  // namespace

std::string_view to_string(UuidForm form) noexcept { return notation_name(as_notation(form)); }

Result<UuidForm> parse_uuid_form(std::string_view name) {
  if (const auto form = as_uuid_form(find_notation(name))) return *form;
  return invalid(quote(name) + " is not uuid, ulid or typeid");
}

Result<UuidText> UuidText::parse(std::string_view text) {
  text = trim(text);
  if (const std::size_t mark = text.rfind('_'); mark != std::string_view::npos) {
    const auto read = read_type_id(text.substr(0, mark), text.substr(mark + 1));
    if (!read) return read.error().with_context(quote(text) + " is not a TypeID");
    return UuidText{*read, UuidForm::type_id, std::string(text.substr(0, mark))};
  }
  if (text.size() == ulid_digits) {
    const auto read = read_ulid_digits(text);
    if (!read) return read.error().with_context(quote(text) + " is not a ULID");
    return UuidText{*read, UuidForm::ulid};
  }
  const Uuid read = FIRN_TRY(Uuid::parse(text));
  return UuidText{read};
}

Result<std::string> UuidText::to_string() const {
  std::string text;
  if (!prefix.empty()) {
    if (form != UuidForm::type_id) return invalid("only a TypeID has a prefix");
    FIRN_TRY(check_prefix(prefix));
    text = prefix + '_';
  }
  if (form == UuidForm::uuid) return uuid.to_string();
  text.resize(text.size() + ulid_digits);
  write_crockford(&text[text.size() - ulid_digits], bits_of(uuid), ulid_digits,
                  form == UuidForm::ulid ? crockford_upper : crockford_lower);
  return text;
}

std::optional<Timestamp> UuidText::time() const noexcept {
  if (form != UuidForm::ulid) return uuid.time();
  return Timestamp(std::chrono::milliseconds(static_cast<std::int64_t>(bits_of(uuid) >> 80)));
}

std::string UuidText::to_json() const {
  const auto text = to_string();
  if (form == UuidForm::uuid || !text) return uuid.to_json();
  // A valid prefix needs no escaping.
  std::string json = fmt::format(R"({{"id":"{}","format":"{}")", *text, firn::to_string(form));
  if (form == UuidForm::type_id) json += fmt::format(R"(,"prefix":"{}")", prefix);
  json += fmt::format(R"(,"uuid":"{}")", uuid.to_string());
  if (const auto made = time()) {
    json += fmt::format(R"(,"time":"{}","unix_ms":{})", format_time(*made),
                        made->time_since_epoch().count());
  }
  return json + '}';
}

}  // namespace firn
