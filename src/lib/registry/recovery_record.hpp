// What `firn recover` leaves for the whole store. It reaches the namespaces and sequences that were
// made after the backup, and so have no record of their own to carry a fence or a hold.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include <firn/time.hpp>

#include "lib/platform/random.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/record_fields.hpp"

namespace firn {

inline constexpr const char* recovery_key = "_store/recovery";

struct RecoveryRecord {
  /// A namespace that is registered before this time starts with it as its fence.
  Timestamp fence;
  /// No sequence grants a block before this time.
  Timestamp hold;
  /// A user of sequences has reached the store since, and has lengthened the hold if too little of
  /// it was left. Until then the hold does not end: the nodes may still be shut out.
  bool reached = false;

  /// The token keeps any value from coming twice (I2).
  std::string encode(const RandomSource& random) const {
    return FieldWriter()
        .add("fence_ms", fence.time_since_epoch().count())
        .add("hold_ms", hold.time_since_epoch().count())
        .add("reached", std::uint64_t{reached})
        .add("token", make_token(random))
        .finish();
  }

  static Result<RecoveryRecord> decode(std::string_view value) {
    FieldReader fields(recovery_key, value);
    const auto time = [&](std::string_view name) {
      // Bounded, so that arithmetic on a damaged record cannot overflow.
      constexpr std::uint64_t latest = 7'000'000'000'000;
      return Timestamp(std::chrono::milliseconds(std::min(fields.number(name), latest)));
    };
    const RecoveryRecord record{time("fence_ms"), time("hold_ms"), fields.number("reached") != 0};
    FIRN_TRY(fields.finish());
    return record;
  }
};

}  // namespace firn
