// Store URLs, and the records that a store holds.
#include <firn/options.hpp>

#include "lib/pulse/pulse.hpp"
#include "lib/registry/records.hpp"
#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"
#include "target.hpp"

namespace firn::fuzz {
namespace {

void test_url(std::string_view input) {
  if (const auto url = StoreUrl::parse(input); accepted(url)) {
    REQUIRE(!url->endpoints.empty());
    for (const Endpoint& endpoint : url->endpoints) {
      const Endpoint again = StoreUrl::parse("x://" + endpoint.to_string()).value().endpoints.at(0);
      REQUIRE(again.host == endpoint.host && again.port == endpoint.port);
    }
  }

  // Whatever is typed round it, a password is never shown.
  constexpr std::string_view secret = "s3cr3tw0rd";
  if (input.find(secret) != std::string_view::npos) return;
  const std::string half(input.substr(0, input.size() / 2));
  const std::string url = "mysql://app:" + half + std::string(secret) +
                          std::string(input.substr(half.size())) + "@db/x";
  REQUIRE(redact_url(url).find(secret) == std::string::npos);
  const auto parsed = StoreUrl::parse(url);
  REQUIRE(parsed || parsed.error().message().find(secret) == std::string::npos);
}

template <typename Stored>
void test_record(std::string_view input) {
  const auto record = Stored::decode("key", input);
  if (!accepted(record)) return;
  const std::string value = record->encode();
  REQUIRE(std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; }));
  REQUIRE(Stored::decode("key", value).value().encode() == value);
}

}  // namespace

void test(std::string_view input) {
  test_url(input);
  test_record<NamespaceRecord>(input);
  test_record<WorkerRecord>(input);
  if (const auto pulse = Pulse::decode(input); accepted(pulse)) {
    REQUIRE(Pulse::decode(pulse->encode()).value().encode() == pulse->encode());
  }

  const WorkerRecord record{
      .ceiling = number_from(input), .token = "t", .host = std::string(input)};
  const WorkerRecord again = WorkerRecord::decode("key", record.encode()).value();
  REQUIRE(again.ceiling == record.ceiling && again.host == input);
}

}  // namespace firn::fuzz
