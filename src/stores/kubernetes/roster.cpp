#include "stores/kubernetes/roster.hpp"

#include "lib/platform/try.hpp"
#include "stores/kubernetes/leases.hpp"

namespace firn::kubernetes {
namespace {

constexpr const char* roster_name = "firn-roster";
constexpr const char* roster_target = "/firn-roster";

// Short, since all of an object's annotations must fit in 256 KiB.
std::string entry_name(std::string_view key) { return digest_of(key, 12); }

}  // namespace

Result<Keys> Roster::read(Deadline deadline) {
  const auto reply = FIRN_TRY(server_.call({.target = roster_target}, deadline));
  Keys keys;
  if (reply.outcome == ApiReply::Outcome::no_such_lease) return keys;
  if (reply.outcome != ApiReply::Outcome::done) return server_.refusal(reply);
  const Json annotations = annotations_of(reply.body);
  for (const auto& entry : annotations.items()) {
    auto key = entry.value().get<std::string>();
    // Other tools add annotations of their own.
    if (entry.key() == entry_name(key)) keys.insert(std::move(key));
  }
  return keys;
}

Result<void> Roster::add(std::string_view key, Deadline deadline) {
  if (added_.contains(key)) return {};
  Json annotations;
  annotations[entry_name(key)] = key;
  FIRN_TRY(merge(annotations, deadline));
  added_.emplace(key);
  return {};
}

Result<void> Roster::remove(const Keys& keys, Deadline deadline) {
  if (keys.empty()) return {};
  Json annotations;
  for (const std::string& key : keys) {
    annotations[entry_name(key)] = nullptr;
    doubt(key);
  }
  return merge(annotations, deadline);
}

// The server merges, so a crowd of starters does not race, and it writes nothing if nothing
// changes.
Result<void> Roster::merge(const Json& annotations, Deadline deadline) {
  Json patch;
  patch["metadata"]["annotations"] = annotations;
  // This clears the server's note of who wrote each entry, which would double the Lease's size.
  patch["metadata"]["managedFields"] = Json::array({Json::object()});
  const ApiRequest request{"PATCH", roster_target, patch.dump(), "application/merge-patch+json"};
  auto reply = FIRN_TRY(server_.call(request, deadline));
  if (reply.outcome == ApiReply::Outcome::no_such_lease) {
    const ApiRequest create{"POST", "", new_lease(roster_name, Json::object()).dump()};
    const auto made = FIRN_TRY(server_.call(create, deadline));
    if (made.outcome == ApiReply::Outcome::invalid) return server_.refusal(made);
    reply = FIRN_TRY(server_.call(request, deadline));
  }
  if (reply.outcome != ApiReply::Outcome::done) return server_.refusal(reply);
  return {};
}

}  // namespace firn::kubernetes
