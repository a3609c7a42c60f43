#include "stores/kubernetes/leases.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::kubernetes {
namespace {

constexpr const char* key_annotation = "firn.internal/key";
constexpr const char* value_annotation = "firn.internal/value";
constexpr const char* value_pointer = "/metadata/annotations/firn.internal~1value";
constexpr const char* directory_label = "firn.internal/directory";

std::string directory_digest(std::string_view directory) { return digest_of(directory, 32); }

std::string_view directory_of(std::string_view key) {
  const std::size_t slash = key.rfind('/');
  return key.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// The server compares a patch's strings as it would write them itself, with these escaped.
std::string dump_as_the_server_would(const Json& patch) {
  std::string text;
  for (const char c : patch.dump()) {
    if (c == '<' || c == '>' || c == '&') {
      text += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string digest_of(std::string_view text, std::size_t digits) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, "")).substr(0, digits);
}

// The start is for people, and the digest keeps keys apart.
std::string lease_name(std::string_view key) {
  std::string readable = to_lower(key.substr(0, 32));
  for (char& c : readable) c = is_letter(c) || is_digit(c) ? c : '-';
  return fmt::format("firn-{}-{}", readable, digest_of(key, 24));
}

Json new_lease(const std::string& name, Json annotations) {
  Json lease{{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}};
  lease["metadata"]["name"] = name;
  lease["metadata"]["labels"]["firn.internal/format"] = "1";
  lease["metadata"]["annotations"] = std::move(annotations);
  return lease;
}

Json annotations_of(const Json& lease) {
  return lease.value("/metadata/annotations"_json_pointer, Json::object());
}

// Without a resourceVersion, a read sees every acknowledged write.
Result<std::optional<std::string>> Leases::read(std::string_view key, Deadline deadline) {
  const auto reply = FIRN_TRY(server_.call({.target = "/" + lease_name(key)}, deadline));
  if (reply.outcome == ApiReply::Outcome::no_such_lease) return std::nullopt;
  if (reply.outcome != ApiReply::Outcome::done) return server_.refusal(reply);
  auto record = FIRN_TRY(record_in(reply.body));
  return std::move(record.value);
}

Result<std::string> Leases::uid_of(std::string_view key, Deadline deadline) {
  const auto reply = FIRN_TRY(server_.call({.target = "/" + lease_name(key)}, deadline));
  if (reply.outcome == ApiReply::Outcome::no_such_lease) return std::string();
  if (reply.outcome != ApiReply::Outcome::done) return server_.refusal(reply);
  return reply.body.value("/metadata/uid"_json_pointer, "");
}

Result<std::vector<Record>> Leases::list(std::string_view directory, Deadline deadline) {
  return select(fmt::format("{}={}", directory_label, directory_digest(directory)), deadline);
}

Result<std::vector<Record>> Leases::list_all(Deadline deadline) {
  return select(directory_label, deadline);
}

// All the pages of a listing come from one snapshot.
Result<std::vector<Record>> Leases::select(const std::string& selector, Deadline deadline) {
  const std::string query = "?limit=500&labelSelector=" + percent_encode(selector);
  std::vector<Record> records;
  std::string next_page;
  do {
    const std::string target =
        next_page.empty() ? query : query + "&continue=" + percent_encode(next_page);
    const auto reply = FIRN_TRY(server_.call({.target = target}, deadline));
    if (reply.outcome != ApiReply::Outcome::done) return server_.refusal(reply);
    for (const Json& lease : reply.body.at("items")) {
      auto record = FIRN_TRY(record_in(lease));
      records.push_back(std::move(record));
    }
    next_page = reply.body.value("/metadata/continue"_json_pointer, "");
  } while (!next_page.empty());
  return records;
}

Result<Swap> Leases::create(std::string_view key, std::string_view value, Deadline deadline) {
  Json lease = new_lease(lease_name(key), {{key_annotation, key}, {value_annotation, value}});
  lease["metadata"]["labels"][directory_label] = directory_digest(directory_of(key));
  const auto reply = FIRN_TRY(server_.call({"POST", "", lease.dump()}, deadline));
  if (reply.outcome == ApiReply::Outcome::already_exists) return Swap::lost;
  return confirm(reply, value);
}

// I2: the server compares the whole value. A resourceVersion would not do, since a restored etcd
// gives the same ones again; and unlike a PUT, a patch never makes a Lease that is missing.
Result<std::optional<Swap>> Leases::replace(std::string_view key, std::string_view expected,
                                            std::string_view desired, Deadline deadline) {
  const Json patch =
      Json::array({{{"op", "test"}, {"path", value_pointer}, {"value", expected}},
                   {{"op", "replace"}, {"path", value_pointer}, {"value", desired}}});
  const auto reply =
      FIRN_TRY(server_.call({"PATCH", "/" + lease_name(key), dump_as_the_server_would(patch),
                             "application/json-patch+json"},
                            deadline));
  if (reply.outcome == ApiReply::Outcome::no_such_lease) return std::nullopt;
  if (reply.outcome == ApiReply::Outcome::invalid) {
    // A failed comparison and an admission policy's refusal have the same status.
    const auto current = FIRN_TRY(read(key, deadline));
    if (current != expected) return std::optional(Swap::lost);
  }
  const Swap outcome = FIRN_TRY(confirm(reply, desired));
  return std::optional(outcome);
}

// I1: the reply holds what etcd has stored, which an admission webhook may have changed.
Result<Swap> Leases::confirm(const ApiReply& reply, std::string_view desired) const {
  if (reply.outcome != ApiReply::Outcome::done) return server_.refusal(reply);
  const auto stored = FIRN_TRY(record_in(reply.body));
  if (stored.value == desired) return Swap::won;
  return server_.failure(
      "it stored another value than firn wrote: exempt firn's Leases from mutating webhooks");
}

Result<Record> Leases::record_in(const Json& lease) const {
  const Json annotations = annotations_of(lease);
  const std::string name = lease.value("/metadata/name"_json_pointer, "");
  Record record{annotations.value(key_annotation, ""), annotations.value(value_annotation, "")};
  if (!record.value.empty() && name == lease_name(record.key)) return record;
  return server_.failure(
      fmt::format("the Lease {} is damaged, since its annotations are not those that firn wrote: "
                  "delete it, and run `firn recover`",
                  printable(name)));
}

}  // namespace firn::kubernetes
