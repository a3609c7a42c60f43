#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <firn/sequence.hpp>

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
  using Outcome = Result<std::vector<std::string>>;

  SequenceDraw(Sequences& sequences, std::string name, Kind kind, std::uint64_t count)
      : sequences_(&sequences), name_(std::move(name)), kind_(kind), count_(count) {}

  /// Never blocks. Empty if it needs the store.
  std::optional<Outcome> try_finish();
  /// Blocks, to a deadline.
  Outcome finish();

 private:
  Outcome draw(const Sequence& sequence, bool wait);
  Result<void> add_texts(const Sequence& sequence, bool wait);
  Result<void> add_numbers(const Sequence& sequence, bool wait);

  Sequences* sequences_;
  std::string name_;
  Kind kind_;
  std::uint64_t count_;
  std::vector<std::string> drawn_;
};

}  // namespace firn::server
