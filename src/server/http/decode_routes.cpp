// The routes that read ids and issue none.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <variant>

#include <firn/convert.hpp>

#include "lib/id/pasted_ids.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "server/http/id_form.hpp"

namespace firn::server {
namespace {

Result<std::string> decode_one(std::string_view text, TextForm form, const Layout& layout) {
  const auto read = FIRN_TRY(read_pasted_id(text, form));
  if (const auto* uuid = std::get_if<UuidText>(&read)) return uuid->to_json();
  const DecodedId decoded = FIRN_TRY(layout.decode(std::get<Id>(read)));
  return decoded.to_json();
}

/// As `firn decode` does: each member named id, _id or ids at any depth, and bare array elements.
Result<std::vector<std::string>> ids_in_json(std::string_view text) {
  using Event = nlohmann::json::parse_event_t;
  std::vector<std::string> ids;
  std::vector<bool> holds_ids = {true};  // For the top, and each object that is open.
  const auto collect = [&](int, Event event, nlohmann::json& item) {
    if (event == Event::object_start) holds_ids.push_back(false);
    if (event == Event::object_end) holds_ids.pop_back();
    if (event == Event::key) holds_ids.back() = item == "id" || item == "_id" || item == "ids";
    if (event == Event::value && holds_ids.back() && !item.is_null()) {
      ids.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    }
    return true;
  };
  if (nlohmann::json::parse(text, collect, false).is_discarded()) {
    return invalid("the body starts like JSON, but is not one whole JSON value");
  }
  return ids;
}

Result<std::vector<std::string>> ids_in(std::string_view text) {
  const std::size_t start = trim(text).find_first_not_of("[ \t\r\n");
  if (start != std::string_view::npos && trim(text)[start] == '{') return ids_in_json(text);
  std::vector<std::string> ids;
  std::string lines(text);
  std::ranges::replace(lines, '\r', '\n');
  for (const std::string_view line : split(lines, '\n')) {
    const auto pieces = FIRN_TRY(split_pasted_ids(line));
    const bool heading = ids.empty() && pieces.size() == 1 && to_lower(pieces.front()) == "id";
    if (!heading) ids.insert(ids.end(), pieces.begin(), pieces.end());
  }
  return ids;
}

Result<std::string> decode_request(const RouteContext& context) {
  const Call& call = context.call;
  if (call.format == "public") return invalid("a public id is read by /v1/convert/{id}");
  const IdForm form = FIRN_TRY(IdForm::asked_for(context));
  const Layout& layout = context.space.options().layout;
  if (call.route == Route::decode) return decode_one(call.name, form.text, layout);

  std::vector<std::string> texts = FIRN_TRY(ids_in(context.request.body));
  if (texts.empty()) return invalid("the body holds no id");
  for (std::string& text : texts) text = FIRN_TRY(decode_one(text, form.text, layout));
  return fmt::format("[{}]", fmt::join(texts, ","));
}

Result<Conversion> conversion_in(const Call& call) {
  Conversion conversion = {.prefix = std::string(call.prefix.value_or(""))};
  conversion.to = FIRN_TRY(parse_notation(call.to.value_or("decimal")));
  conversion.from = FIRN_TRY(call.from ? parse_notation(*call.from) : notation_of(call.name));
  return conversion;
}

}  // namespace

void answer_decode(const RouteContext& context) {
  const Result<std::string> json = decode_request(context);
  if (!json) return context.exchange.refuse(bad_request(json.error().message()));
  context.exchange.reply(headers::json, *json);
}

void answer_convert(const RouteContext& context) {
  Exchange& exchange = context.exchange;
  Result<Conversion> conversion = conversion_in(context.call);
  if (!conversion) return exchange.refuse(bad_request(conversion.error().message()));
  // Making public ids of chosen numbers would reverse them too, by trial.
  const bool keyed =
      conversion->to == Notation::public_id || conversion->from == Notation::public_id;
  if (keyed && context.offer.tokens.empty()) {
    return exchange.refuse({HttpStatus::forbidden, "forbidden",
                            "only a caller with a token may convert public ids, and this "
                            "namespace has none; set token_file"});
  }
  conversion->keys = context.offer.keys;
  const Result<std::string> text = convert(context.call.name, *conversion);
  if (!text) return exchange.refuse(bad_request(text.error().message()));
  if (context.request.wants_text) return exchange.reply(headers::text, *text + '\n');
  exchange.reply(headers::json, fmt::format(R"({{"id":"{}"}})", *text));
}

}  // namespace firn::server
