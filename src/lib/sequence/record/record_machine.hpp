#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lib/sequence/dispense/sequence_machine.hpp"
#include "lib/sequence/record/record.hpp"

namespace firn {

/// Reserves blocks by moving the ceiling in a sequence's record: read, then compare-and-swap.
///
/// It reads first even when it knows the value. Otherwise the last winner would always be a round
/// trip ahead, and would starve the other users of a busy strict sequence.
class RecordMachine final : public SequenceMachine {
 public:
  struct Setup {
    std::string name;
    std::string key;
    /// As it was when the sequence was opened, however long ago.
    SequenceRecord record;
    Calendar calendar;
    SequenceOptions options;
  };

  /// `counter` must outlive it.
  RecordMachine(Setup setup, HotCounter& counter, RandomSource random);

 private:
  /// A swap that has been sent.
  struct Write {
    SequenceRecord record;
    std::string value;
    /// What it grants once it is acknowledged.
    Block block;
  };

  Result<void> receive(Now now, const Reply& reply) override;
  void review(Now now) override;
  std::optional<Request> next_request(Now now, bool continuing) override;
  std::optional<Request> release(Now now, Block unused) override;
  void forget_claim() override;
  SequenceStatus describe(Now now) const override;

  Result<void> receive_record(Now now, const std::optional<std::string>& value);
  Result<void> receive_time(const std::optional<StoreTime>& time);
  void receive_outcome(Now now, bool won);
  bool has_regressed(const SequenceRecord& found) const;
  void note_regression(Now now, bool missing);

  SequenceRecord record_at(Now now) const;
  Block available(const SequenceRecord& record) const;
  Request ask(Request::Kind kind);
  Request write(Now now, SequenceRecord record, Block block);

  std::string key_;
  /// The record as last seen, lifted if the store has regressed, and what the store really held.
  SequenceRecord record_;
  std::optional<std::string> value_;
  std::optional<BootTime> seen_at_;
  Request::Kind asked_ = Request::Kind::read;

  /// The latest swap, until it is known to be won or lost.
  std::optional<Write> unconfirmed_;
  /// Where the numbers begin that this process has reserved with no other writer in between. Set
  /// only while `value_` is its own acknowledged write.
  std::optional<std::uint64_t> claim_start_;
  /// The highest ceiling that this process has been granted: no release goes below it.
  SequenceCeiling granted_;

  /// The period that the store's clock is being asked about, and the latest that it has allowed.
  Period doubted_period_{};
  Period allowed_period_{};

  bool must_lift_ = false;
  std::uint64_t lost_swaps_ = 0;
};

}  // namespace firn
