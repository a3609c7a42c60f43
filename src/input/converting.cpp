#include "input/answers.hpp"
#include "lib/id/text_form.hpp"
#include "lib/platform/try.hpp"

namespace firn::input {

bool needs_keys(const FoundId& found, const Conversion& conversion) {
  return conversion.to == Notation::public_id || found.kind == FoundId::Kind::public_id;
}

Result<std::string> convert_found(const FoundId& found, Conversion conversion) {
  if (found.faulty()) return found.fault();
  if (found.kind == FoundId::Kind::id) {
    conversion.from = Notation::decimal;
    return convert(found.id.to_string(), conversion);
  }
  if (found.kind == FoundId::Kind::uuid) {
    conversion.from = as_notation(found.uuid.form);
    const std::string text = FIRN_TRY(found.uuid.to_string());
    return convert(text, conversion);
  }
  conversion.from = Notation::public_id;
  return convert(found.text, conversion);
}

}  // namespace firn::input
