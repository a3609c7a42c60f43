// What a sequence keeps in its store; docs/sequences.md describes it.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "lib/platform/clock.hpp"
#include "lib/platform/random.hpp"
#include "lib/sequence/block.hpp"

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
  /// Where the ceiling stood at some time, for the forecast.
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

  Block unreserved() const { return {ceiling.number, definition.max + 1}; }
  /// `outage` is how far ahead of their use processes reserve.
  SequenceInfo info(std::string name, WallTime now, Duration outage) const;
};

}  // namespace firn
