#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <firn/sequence.hpp>

#include "server/node/sequence_shares.hpp"

namespace firn::server {

/// One request for numbers of a sequence. It is served from the numbers in hand if it can be, and
/// else finished by a thread that may wait for the store.
class SequenceDraw {
 public:
  enum class Kind {
    texts,    ///< `count` numbers, written by the sequence's pattern.
    numbers,  ///< `count` bare numbers.
    range,    ///< The two ends of `count` consecutive numbers.
  };
  struct Outcome {
    Result<std::vector<std::string>> numbers;
    /// The failure is that the caller has had its share.
    bool over_share = false;
  };

  SequenceDraw(Sequences& sequences, std::string name, Kind kind, std::uint64_t count)
      : sequences_(&sequences), name_(std::move(name)), kind_(kind), count_(count) {}

  /// Makes it count against `caller`'s share.
  void charge_to(SequenceShares& shares, std::uint64_t caller) {
    shares_ = &shares;
    caller_ = caller;
  }

  /// Never blocks. Empty if it needs the store.
  std::optional<Outcome> try_finish();
  /// Blocks, to a deadline.
  Outcome finish();

 private:
  Outcome draw_within_share(const Sequence& sequence, bool wait);
  Result<std::vector<std::string>> draw(const Sequence& sequence, bool wait);
  Result<void> add_texts(const Sequence& sequence, bool wait);
  Result<void> add_numbers(const Sequence& sequence, bool wait);

  Sequences* sequences_;
  std::string name_;
  Kind kind_;
  std::uint64_t count_;
  SequenceShares* shares_ = nullptr;
  std::uint64_t caller_ = 0;
  std::vector<std::string> drawn_;
};

}  // namespace firn::server
