#include "lib/sequence/lookup_gate.hpp"

#include <algorithm>

#include "lib/sequence/definition.hpp"

namespace firn {
namespace {

constexpr Duration lookup_price = std::chrono::milliseconds(200);
constexpr int lookup_burst = 16;
constexpr Duration listing_life = std::chrono::seconds(1);

}  // namespace

bool LookupGate::has_credit(BootTime now) const {
  return paid_at_ - now < lookup_burst * lookup_price;
}

void LookupGate::spend(BootTime now) { paid_at_ = std::max(paid_at_, now) + lookup_price; }

void LookupGate::refund() { paid_at_ -= lookup_price; }

bool LookupGate::has_fresh_listing(BootTime now) const {
  return listing_ && now - listed_at_ < listing_life;
}

void LookupGate::set_listing(BootTime now, Result<Names> names) {
  listed_at_ = now;
  listing_ = std::move(names);
}

std::optional<Error> LookupGate::refusal(std::string_view name) const {
  const Result<Names>& names = *listing_;
  if (!names) return names.error();
  if (!names->contains(name)) return no_such_sequence(name);
  return std::nullopt;
}

}  // namespace firn
