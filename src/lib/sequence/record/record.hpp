// What a sequence keeps in its store; docs/sequences.md describes it.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/platform/clock.hpp"
#include "lib/platform/random.hpp"
#include "lib/sequence/block.hpp"
#include "lib/sequence/calendar.hpp"

namespace firn {

std::string sequences_directory(std::string_view namespace_name);
std::string sequence_key(std::string_view namespace_name, std::string_view name);

/// Nothing at or above it has been granted to anybody.
struct SequenceCeiling {
  Period period{};
  std::uint64_t number = 0;

  friend auto operator<=>(const SequenceCeiling&, const SequenceCeiling&) = default;
};

struct SequenceRecord {
  /// How far the numbers had been used at some time, for the forecast.
  struct Mark {
    Timestamp time;
    std::uint64_t number = 0;
  };

  SequenceDefinition definition;
  SequenceCeiling ceiling;
  /// Both change with every write, so that no value comes twice (I2), not even from two copies of
  /// one process.
  std::uint64_t revision = 0;
  std::string token;
  Mark older_mark;
  Mark newer_mark;

  // Release 0.1 leaves these out when it writes the record, which does no harm.

  /// How many numbers below the ceiling their holders have not yet reported as used.
  std::uint64_t idle = 0;
  /// Where the latest advance in this period went. Holders drop the numbers that they have below
  /// it.
  std::uint64_t floor = 0;
  /// Counts the changes of definition, so that the later one wins after a restore.
  std::uint64_t edition = 0;

  // These must not be lost, so a record with any of them has a format that release 0.1 refuses.

  std::vector<std::string> earlier_patterns;
  bool dropped = false;
  /// No block is granted before this time, by the store's clock.
  std::optional<Timestamp> hold;
  /// Nor before the time in the store's RecoveryRecord, which has yet to be copied into `hold`.
  bool recovering = false;

  /// A new sequence's.
  static SequenceRecord initial(SequenceDefinition definition, WallTime now);
  static Result<SequenceRecord> decode(std::string_view key, std::string_view value);
  /// Makes this the next revision, and gives the value to write.
  std::string revise(WallTime now, const RandomSource& random);

  /// Restarts the counter if `period` is a later one. A period never comes back, whatever clocks
  /// do.
  void enter(Period period, WallTime now);
  /// Moves the ceiling in a way that says nothing about the rate of use.
  void jump_to(SequenceCeiling to, WallTime now);

  /// Makes `next` the lowest number that anybody issues from now on. Never lowers the ceiling.
  void advance_to(std::uint64_t next, WallTime now);
  void count_as_used(std::uint64_t count) { idle -= std::min(idle, count); }

  void begin_recovery();
  bool held() const { return hold || recovering; }

  Block unreserved() const { return {ceiling.number, definition.max + 1}; }
  SequenceInfo info(std::string name, WallTime now, const Calendar& calendar) const;
};

}  // namespace firn
