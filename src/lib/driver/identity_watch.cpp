#include "lib/driver/identity_watch.hpp"

#include <fmt/core.h>

#include "lib/platform/random.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

Result<std::optional<std::string>> read_identity(Store& store, bool may_create, Deadline deadline) {
  auto value = FIRN_TRY(store.read(identity_key, deadline));
  if (value || !may_create) return value;
  const std::string made = IdentityRecord{make_token(system_random)}.encode();
  const Swap outcome = FIRN_TRY(store.swap(identity_key, std::nullopt, made, deadline));
  if (outcome == Swap::won) return std::optional(made);
  return store.read(identity_key, deadline);
}

}  // namespace

IdentityWatch::IdentityWatch(const StoreAddress& address)
    : url_(printable(redact_url(address.config.url))),
      pinned_id_(address.pinned_id),
      note_(address.state_dir, address.config.url) {}

Result<void> IdentityWatch::before_call(Store& store, bool writes, Deadline deadline) {
  if (!pinned() || (is_fresh() && !writes && !change_)) return {};
  return look(store, false, deadline);
}

Result<void> IdentityWatch::after_call(Store& store, bool wrote, Deadline deadline) {
  if (pinned()) {
    if (wrote) FIRN_TRY(look(store, false, deadline));
  } else if (!is_fresh() || (wrote && may_lack_identity_)) {
    // The call stands. So an account that is confined to its namespace's keys goes on working.
    static_cast<void>(look(store, wrote, deadline));
  }
  if (wrote && !change_ && !id_.empty() && noted_id_ != id_) {
    note_.write(id_);
    noted_id_ = id_;
  }
  return {};
}

bool IdentityWatch::is_fresh() const {
  return looked_at_ && Deadline::clock::now() - *looked_at_ < freshness;
}

Result<void> IdentityWatch::look(Store& store, bool may_create, Deadline deadline) {
  const Deadline began = Deadline::clock::now();
  const auto value = read_identity(store, may_create, deadline);
  if (!value && (pinned() || value.error().retry_after())) {
    after_failure();
    return value.error();
  }
  // A refusal counts as a look too, or it would be tried again at every call.
  looked_at_ = began;
  may_lack_identity_ = !may_create && (!value || !*value);
  if (value) judge(*value);
  if (pinned() && change_) return Error(ErrorCode::store_unavailable, *change_);
  return {};
}

void IdentityWatch::judge(const std::optional<std::string>& value) {
  if (!noted_id_) {
    noted_id_ = note_.read();
    expected_id_ = pinned() ? pinned_id_ : *noted_id_;
  }
  const auto found = value ? IdentityRecord::decode(*value) : IdentityRecord{};
  id_ = found ? found->id : "";
  if (!found) {
    change_ = found.error().message();
    return;
  }
  if (!pinned() && (expected_id_.empty() || found->takes_place_of(expected_id_)))
    expected_id_ = id_;
  change_ = id_ == expected_id_ ? std::nullopt : std::optional(describe_change());
}

std::string IdentityWatch::describe_change() const {
  const std::string now = id_.empty() ? "no identity" : "the identity " + id_;
  if (pinned()) {
    return fmt::format(
        "the store at {} has {}, and store_id is {}, so firn does not use it: correct the address "
        "or, if this store is to take the other's place, run `firn recover --store-id ''` and set "
        "store_id to what `firn store` prints",
        url_, now, pinned_id_);
  }
  return fmt::format(
      "the store at {0} has {1}, and had {2} before: it was wiped or replaced, and ids may repeat. "
      "Correct the address or, if this store is to take the other's place, run `firn recover` and "
      "then `firn store accept {2}`",
      url_, now, expected_id_);
}

}  // namespace firn
