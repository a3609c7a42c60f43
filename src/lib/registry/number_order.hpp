// Which worker numbers a claim tries first. Ordinary claims take even numbers, and claims that are
// made while the store is in doubt take odd ones, where no forgotten holder is to be expected.
// Parity divides every pool, datacenter and assigned set alike.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <firn/options.hpp>

#include "lib/id/geometry.hpp"
#include "lib/platform/random.hpp"
#include "lib/pulse/pulse.hpp"

namespace firn {

constexpr bool is_for_doubt(std::uint64_t number) { return number % 2 == 1; }

/// The first tick that no window reaches which the store may have forgotten.
std::uint64_t first_tick_after_doubt(const Pulse& pulse, const Geometry& geometry);

/// The even or the odd numbers of a pool, from a starting place round to it again.
class NumberRing {
 public:
  using Test = std::function<bool(std::uint64_t)>;

  static NumberRing in_calm(const WorkerSet& pool, const Pulse& pulse);
  static NumberRing in_doubt(const WorkerSet& pool, const Pulse& pulse);
  /// Even numbers for a claim in doubt that found no odd one, away from ordinary claims.
  static NumberRing for_overflow(const WorkerSet& pool, const Pulse& pulse);

  std::uint64_t size() const { return size_; }
  /// One of the first few numbers that pass, at random. The first alone would be what a forgotten
  /// claim took too; any at all would leave a record for every number in time.
  std::optional<std::uint64_t> near_start(const Test& passes, const RandomSource& random) const;
  /// The first that passes from a random place on.
  std::optional<std::uint64_t> anywhere(const Test& passes, const RandomSource& random) const;

 private:
  friend std::optional<std::uint64_t> choose_lasting_number(const WorkerSet&, const Pulse&,
                                                            const Test&, const RandomSource&);

  NumberRing(const WorkerSet& pool, bool odd, std::uint64_t place);
  /// Up to `most` that pass, among `count` numbers from the `from`-th after the start.
  std::vector<std::uint64_t> find(std::uint64_t from, std::uint64_t count, const Test& passes,
                                  std::size_t most) const;

  /// Both ends have the ring's parity.
  std::vector<WorkerSet::Range> ranges_;
  std::uint64_t size_ = 0;
  std::uint64_t start_ = 0;
};

/// For a backfill or a claim for good, which no running holder would put back after a loss: a
/// random number from the even half that ordinary claims reach last, or else any that passes.
std::optional<std::uint64_t> choose_lasting_number(const WorkerSet& pool, const Pulse& pulse,
                                                   const NumberRing::Test& passes,
                                                   const RandomSource& random);

}  // namespace firn
