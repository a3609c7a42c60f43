#include <algorithm>

#include <firn/uuid.hpp>

#include "server/http/route_context.hpp"

namespace firn::server {
namespace {

char* put_text(char* out, std::string_view text) {
  return std::copy(text.begin(), text.end(), out);
}

char* put_ids(char* out, std::span<const Id> ids, TextForm form, std::string_view suffix) {
  if (form == TextForm::decimal) return write_decimals(out, ids, suffix);
  for (const Id id : ids) out = put_text(id.write(out, form), suffix);
  return out;
}

char* put_id_object(char* out, Id id, TextForm form) {
  char* text = put_text(out, R"({"id":")");
  char* text_end = id.write(text, form);
  out = put_text(text_end, R"(","idNumeric":)");
  return put_text(form == TextForm::decimal ? std::copy(text, text_end, out) : id.write(out), "}");
}

char* put_id_array(char* out, std::span<const Id> ids, TextForm form) {
  return put_text(put_ids(put_text(out, "[\""), ids, form, R"(",")") - 2, "]");
}

/// Answers with ids, in the shape that the request asked for.
struct IdReply {
  Exchange& exchange;
  Traffic& traffic;
  Scratch& scratch;
  Route route;
  TextForm form;
  bool as_text;

  void operator()(const Result<std::span<const Id>>& issued) const {
    if (!issued) return exchange.refuse(unavailable(issued.error()));
    const std::span<const Id> ids = *issued;
    constexpr std::size_t room_for_punctuation = 64;
    char* const begin =
        Scratch::room(scratch.text, ids.size() * decimal_list_stride + room_for_punctuation);
    const bool bare = route == Route::leaf_snowflake;
    const char* end = bare                 ? ids.front().write(begin)
                      : as_text            ? put_ids(begin, ids, form, "\n")
                      : route == Route::id ? put_id_object(begin, ids.front(), form)
                                           : put_id_array(begin, ids, form);
    traffic.ids.add(ids.size());
    exchange.reply(bare || as_text ? headers::text : headers::json, {begin, end});
  }
};

}  // namespace

void answer_ids(const RouteContext& context) {
  const Call& call = context.call;
  const IdReply reply{context.exchange, context.traffic, context.scratch,
                      call.route,       call.form,       context.request.wants_text};
  const std::span<Id> ids(Scratch::room(context.scratch.ids, call.count), call.count);
  const Result<std::size_t> filled = context.ids.fill_now(ids);
  if (!filled) return reply(filled.error());
  if (*filled == ids.size()) return reply(std::span<const Id>(ids));

  // Each waiting request holds a connection, and the other namespaces need some too.
  if (context.space.waiting() >= context.max_waiting) {
    return context.exchange.refuse(
        overloaded("too many requests are waiting for this namespace's ids; raise its lanes"));
  }
  context.traffic.waits.add();
  context.ids.fill_later(ids.first(*filled), ids.size(), context.exchange.withdrawn(), reply);
}

void answer_uuids(const RouteContext& context) {
  std::vector<Uuid> uuids(context.call.count);
  const auto made = context.call.uuid_version == 7 ? fill_uuid_v7(uuids) : fill_uuid_v4(uuids);
  if (!made) return context.exchange.refuse(unavailable(made.error()));

  const bool as_text = context.request.wants_text;
  char* const begin = Scratch::room(context.scratch.text, uuids.size() * (Uuid::text_size + 3) + 2);
  char* out = as_text ? begin : put_text(begin, "[\"");
  for (const Uuid& uuid : uuids) out = put_text(uuid.to_chars(out), as_text ? "\n" : R"(",")");
  if (!as_text) out = put_text(out - 2, "]");
  context.traffic.uuids.add(uuids.size());
  context.exchange.reply(as_text ? headers::text : headers::json, {begin, out});
}

void answer_decode(const RouteContext& context) {
  const auto answer = [&exchange = context.exchange](const auto& decoded) {
    if (!decoded) return exchange.refuse(bad_request(decoded.error().message()));
    exchange.reply(headers::json, decoded->to_json());
  };
  constexpr std::size_t shortest_uuid = 32;
  const std::string& text = context.call.name;
  if (text.size() >= shortest_uuid) return answer(Uuid::parse(text));
  const Result<Id> id = Id::parse(text, context.call.form);
  answer(id ? context.space.options().layout.decode(*id) : id.error());
}

}  // namespace firn::server
