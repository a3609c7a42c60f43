// The three ways to write 128 bits: as a UUID, as a ULID and as a TypeID.
//
//   firn::UuidText key{firn::uuid_v7().value(), firn::UuidForm::type_id, "user"};
//   std::string text = key.to_string().value();  // user_01h455vb4pex5vsknk084sn02q
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <firn/uuid.hpp>

namespace firn {

enum class UuidForm {
  uuid,     ///< 01890a5d-ac96-774b-bcce-b302099a8057
  ulid,     ///< 01H455VB4PEX5VSKNK084SN02Q
  type_id,  ///< user_01h455vb4pex5vsknk084sn02q, by version 0.3 of that specification
};

/// "uuid", "ulid" and "typeid".
FIRN_API std::string_view to_string(UuidForm form) noexcept;
FIRN_API Result<UuidForm> parse_uuid_form(std::string_view name);

struct FIRN_API UuidText {
  Uuid uuid;
  UuidForm form = UuidForm::uuid;
  /// A TypeID's: up to 63 of a-z and '_', with a letter at each end.
  std::string prefix;

  /// Reads any of the forms. A ULID may be in either case; a TypeID with no prefix is read as one.
  static Result<UuidText> parse(std::string_view text);

  /// Fails if the prefix is not valid for the form.
  Result<std::string> to_string() const;
  /// A ULID always has a time. The others have one if their UUID does.
  std::optional<Timestamp> time() const noexcept;
  /// For a UUID, Uuid::to_json(). For the others: `id`, `format`, a TypeID's `prefix`, `uuid`, and
  /// `time` and `unix_ms` if there is a time.
  std::string to_json() const;
};

}  // namespace firn
