#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "lib/driver/machine.hpp"
#include "lib/generator/issue/window.hpp"
#include "lib/generator/keeper/chooser.hpp"
#include "lib/generator/keeper/claim.hpp"
#include "lib/generator/keeper/clock_watch.hpp"
#include "lib/generator/keeper/keeper_context.hpp"
#include "lib/generator/keeper/survey.hpp"

namespace firn {

/// Keeps the hot path supplied with windows: it claims a worker number for each lane, renews early,
/// watches the clock and releases on close. It does no I/O and never gives up; whoever opens it
/// decides what to do about open_failure(). Not thread-safe.
class Keeper final : public Machine {
 public:
  /// `outlet` must outlive the keeper.
  Keeper(KeeperSettings settings, Outlet& outlet);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  Step step(Now now, std::optional<Reply> reply) override;

  /// Stops the outlet, and releases the claims in the steps that follow.
  void close();
  /// Stops the outlet, forgets the claims without releasing them, and opens anew.
  void reopen();

  /// Whether the outlet has been started, and not stopped since.
  bool issuing() const { return phase_ == Phase::issuing; }
  bool closing() const { return phase_ == Phase::closing || closed(); }
  bool closed() const { return phase_ == Phase::closed; }
  /// Why opening has not worked, once waiting longer is unlikely to help.
  const std::optional<Error>& open_failure() const { return open_failure_; }
  const std::optional<Error>& close_failure() const { return close_failure_; }
  /// Why there is no window to issue from, when there is none.
  Error why_no_window() const;
  /// Changes whenever the outlet is given something new.
  std::uint64_t publications() const { return publications_; }

  /// The time last seen, as of the last step: a clock that goes back does not lower it.
  WallTime time() const { return context_.latest; }
  /// All but `ready`, `problem`, `cpu_counter` and the count of waits, which the hot path knows.
  Status status(BootTime now) const;

 private:
  enum class Phase { opening, issuing, closing, closed };
  /// Whose request is outstanding; `nobody` wants its reply any more.
  enum class Asker { claim, survey, clock, chore, nobody };

  void read_time(Now now);
  void on_reply(Reply reply);
  void on_store_error(const Error& error);
  void on_claim_outcome(Claim::Outcome outcome);
  void report_regression(const Claim& claim);
  void on_claim_lost(const Claim& claim, Claim::Outcome outcome);
  void on_cannot_claim(const Error& error);
  std::optional<Request> next_request();
  std::optional<Request> ask_for_claims();
  std::optional<Request> acquire();
  void publish();
  void start_issuing();
  void watch_deadlines();
  BootTime next_wake() const;
  std::vector<std::uint64_t> held_numbers() const;
  Duration window_left(WallTime at) const;

  KeeperContext context_;
  Outlet& outlet_;
  ClockWatch clock_{context_};
  Survey survey_{context_, clock_};
  Chooser chooser_{context_, survey_};

  Phase phase_ = Phase::opening;
  std::vector<Claim> claims_;
  /// Windows on numbers that others have taken since; still this generator's to use up.
  std::vector<Window> leftovers_;
  std::vector<Window> published_;
  std::uint64_t publications_ = 0;
  /// The outlet's last id at the end of the previous step.
  std::uint64_t last_id_ = 0;
  /// Ids must start above this one.
  std::uint64_t above_;

  std::optional<Asker> asker_;
  std::size_t asking_claim_ = 0;
  Request::Kind asked_kind_ = Request::Kind::read;
  std::string asked_key_;
  BootTime asked_at_;
  /// Requests whose outcome does not matter.
  std::deque<Request> chores_;

  std::optional<BootTime> born_;
  std::optional<BootTime> claim_deadline_;
  int store_failures_ = 0;
  int renewals_since_regression_ = 0;
  BootTime store_retry_at_;
  BootTime claim_retry_at_;
  std::optional<Error> store_error_;
  std::optional<Error> claim_error_;
  std::optional<Error> open_failure_;
  std::optional<Error> close_failure_;
};

}  // namespace firn
