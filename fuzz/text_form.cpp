// Ids as text, and the escapes for other text.
#include <array>

#include <firn/id.hpp>

#include "lib/text/strings.hpp"
#include "target.hpp"

void firn::fuzz::test(std::string_view input) {
  const std::array<Id, 3> ids = {Id(number_from(input)), Id(number_from(input) + input.size()),
                                 Id(number_from(input.substr(input.size() / 2)))};
  for (const TextForm form : {TextForm::decimal, TextForm::hex, TextForm::base32}) {
    // An id has one spelling, but for case.
    if (const auto id = Id::parse(input, form); accepted(id)) {
      REQUIRE(to_lower(id->to_string(form)) == to_lower(input));
    }
    REQUIRE(Id::parse(ids[0].to_string(form), form).value() == ids[0]);
    if (form != TextForm::decimal) {
      REQUIRE((ids[0] < ids[2]) == (ids[0].to_string(form) < ids[2].to_string(form)));
    }
  }

  std::array<char, ids.size() * decimal_list_stride> list{};
  REQUIRE(std::string(list.data(), write_decimals(list.data(), ids, ",")) ==
          ids[0].to_string() + "," + ids[1].to_string() + "," + ids[2].to_string() + ",");

  REQUIRE(percent_decode(percent_encode(input)) == input);
  require_fit_message(quote(input));
  REQUIRE(trim(trim(input)) == trim(input));
}
