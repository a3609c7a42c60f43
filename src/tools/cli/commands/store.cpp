#include <fmt/core.h>

#include "lib/driver/blocking_store.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/store_identity.hpp"
#include "lib/text/strings.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

/// Keeps the record well inside the limit on a value's length.
constexpr std::size_t most_replaced_stores = 200;

// These commands are for a store that is not the expected one, so they expect none.
Result<BlockingStore> open_any_store(const Invocation& invocation) {
  auto options = FIRN_TRY(invocation.options());
  options.store_id = options.state_dir = "";
  return BlockingStore::open(options);
}

Result<std::string> read_identity_value(const BlockingStore& store) {
  auto value = FIRN_TRY(store.read(identity_key));
  if (value) return std::move(*value);
  return Error(ErrorCode::store_unavailable,
               "the store has no identity yet, and gains one at its next write: start a generator "
               "or, if it takes another store's place, run `firn recover`");
}

Result<Exit> run_store(const Invocation& invocation) {
  const auto store = FIRN_TRY(open_any_store(invocation));
  const auto value = FIRN_TRY(read_identity_value(store));
  const auto identity = FIRN_TRY(IdentityRecord::decode(value));
  return print_and_finish(identity.id + '\n');
}

Result<Exit> run_store_accept(const Invocation& invocation) {
  const auto old_id = FIRN_TRY(parse_store_id(invocation.operands.at(0)));
  const auto store = FIRN_TRY(open_any_store(invocation));
  const auto value = FIRN_TRY(read_identity_value(store));
  auto identity = FIRN_TRY(IdentityRecord::decode(value));
  if (old_id == identity.id) {
    return invalid(
        "that is this store's own identity: give the one that it had before, which the alarm "
        "store_changed and `firn doctor` name");
  }
  if (!identity.takes_place_of(old_id)) {
    if (identity.replaces.size() >= most_replaced_stores) {
      return invalid(
          fmt::format("a store can take the place of {} others at most: set store_id instead",
                      most_replaced_stores));
    }
    identity.replaces.push_back(old_id);  // I2: the list only grows.
    const Swap outcome = FIRN_TRY(store.swap(identity_key, value, identity.encode()));
    if (outcome == Swap::lost) {
      return Error(ErrorCode::store_unavailable,
                   "somebody else changed the identity's record: try again",
                   std::chrono::seconds(1));
    }
  }
  return print_and_finish(fmt::format("the store {} takes the place of {}\n", identity.id, old_id));
}

}  // namespace

Command store_command() {
  const Command accept{
      .name = "accept",
      .summary = "End the alarm store_changed on every host, after firn recover",
      .examples = {"firn store accept 5f0c6a1e9b7d4c3288a1d2e4f6b80c17"},
      .operands = {"OLD_ID", "The identity of the store whose place this one takes", 1, 1},
      .settings = {SettingGroup::store},
      .run = run_store_accept};
  return {.name = "store",
          .summary = "Print the store's identity, or accept a new store",
          .examples = {"firn store"},
          .settings = {SettingGroup::store},
          .subcommands = {accept},
          .run = run_store};
}

}  // namespace firn::cli
