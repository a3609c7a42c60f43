#include "lib/generator/keeper/keeper.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/driver/backoff.hpp"

namespace firn {
namespace {

using namespace std::chrono_literals;

constexpr Duration clock_watch_period = 250ms;

// It ramps up with the uptime, so that a crash loop holds few numbers.
Duration reserve_after(const KeeperSettings& settings, Duration uptime) {
  if (settings.options.reserve) return *settings.options.reserve;
  if (settings.embedded || settings.options.worker.mode() != Worker::Mode::automatic) return 3s;
  return std::clamp<Duration>(4 * uptime, 10s, 5min);
}

}  // namespace

Keeper::Keeper(KeeperSettings settings, Outlet& outlet)
    : context_(std::move(settings)), outlet_(outlet), above_(context_.settings.above) {}

Step Keeper::step(Now now, std::optional<Reply> reply) {
  if (closed()) return {};
  read_time(now);
  if (reply) on_reply(std::move(*reply));
  outlet_.set_time_line(clock_.line());
  if (!closing()) {
    publish();
    watch_deadlines();
  }

  Step step;
  if (!asker_ && (closing() || now.boot >= store_retry_at_)) step.request = next_request();
  if (step.request) {
    // All of them, since a renewal waits for whichever request is outstanding.
    step.request->urgent = true;
    asked_kind_ = step.request->kind;
    asked_key_ = step.request->key;
    asked_at_ = now.boot;
  }
  if (closing() && !asker_) phase_ = Phase::closed;
  step.wake = closing() ? BootTime::max() : next_wake();
  step.events = context_.reporter.take_events();
  return step;
}

void Keeper::read_time(Now now) {
  context_.now = now;
  born_ = born_.value_or(now.boot);
  // The id from the step before: one loaded after `now` could make a pause look like a rollback.
  clock_.observe(last_id_);
  last_id_ = outlet_.last();

  const Geometry& geometry = context_.geometry;
  context_.latest = std::max(clock_.line().high_water, context_.time);
  context_.reach = std::max(clock_.line().high_water + context_.options().burst_lead,
                            geometry.time_of(geometry.tick_of(std::max(last_id_, above_))));
  context_.reserve = reserve_after(context_.settings, now.boot - *born_);
}

void Keeper::close() {
  if (closing()) return;
  phase_ = Phase::closing;
  ++publications_;
  // I3: first no thread can issue, and only then may a ceiling come down.
  const std::uint64_t last = outlet_.stop();
  for (Claim& claim : claims_) claim.release(last);
}

void Keeper::reopen() {
  if (closing()) return;
  phase_ = Phase::opening;
  // Strictly above the last id, so that a thread paused on the old window loses its swap.
  if (const std::uint64_t last = outlet_.stop()) above_ = last + 1;
  claims_.clear();
  leftovers_.clear();
  chores_.clear();
  if (asker_) asker_ = Asker::nobody;
  clock_.forget_time_line();
  survey_.restart();
  chooser_.reset();
  born_ = claim_deadline_ = std::nullopt;
  store_failures_ = 0;
  store_retry_at_ = claim_retry_at_ = {};
  store_error_ = claim_error_ = open_failure_ = std::nullopt;
}

void Keeper::on_reply(Reply reply) {
  const Asker asker = *std::exchange(asker_, std::nullopt);
  if (asker == Asker::nobody) return;
  if (asker == Asker::claim && asked_kind_ == Request::Kind::read && !reply.error) {
    if (auto found = StoredWorker::decode(asked_key_, reply.value); !found)
      reply.error = found.error();
  }

  if (asker == Asker::claim) on_claim_outcome(claims_[asking_claim_].on_reply(reply));
  if (reply.error) {
    if (asker == Asker::clock) clock_.postpone_comparison();
    on_store_error(*reply.error);
  } else if (asker == Asker::clock) {
    clock_.compare(asked_at_, reply.time);
  } else if (asker == Asker::chore) {
    chores_.pop_front();
  } else if (asker == Asker::survey) {
    if (auto surveyed = survey_.on_reply(reply); !surveyed) on_cannot_claim(surveyed.error());
  }
}

void Keeper::on_store_error(const Error& error) {
  ++context_.counters.store_errors;
  if (closing()) {
    // Nothing is lost: the numbers come free when their windows end.
    if (!claims_.empty()) close_failure_ = error.with_context("the worker number was not released");
    claims_.clear();
    chores_.clear();
    return;
  }

  store_error_ = error;
  ++store_failures_;
  const std::uint64_t jitter = context_.settings.random();
  if (issuing()) {
    if (store_failures_ == 1) context_.reporter.log(Severity::warning, error.message());
    // The less of the window is left, the sooner it tries again.
    const Duration left = window_left(context_.time);
    const Duration longest = left > 0s ? std::clamp<Duration>(left / 8, 25ms, 5s) : 500ms;
    store_retry_at_ = context_.now.boot + backoff(store_failures_, 50ms, longest, jitter);
    return;
  }
  store_retry_at_ = context_.now.boot + backoff(store_failures_, open_backoff, 4s, jitter);
  if (!error.retry_after()) {
    open_failure_ = error;
  } else if (store_failures_ >= open_attempts) {
    open_failure_ = error.with_context(fmt::format("after {} tries", store_failures_));
  }
}

void Keeper::on_claim_outcome(Claim::Outcome outcome) {
  const Claim& claim = claims_[asking_claim_];
  Reporter& reporter = context_.reporter;
  switch (outcome) {
    case Claim::Outcome::nothing:
      return;
    case Claim::Outcome::granted:
    case Claim::Outcome::renewed:
      ++(outcome == Claim::Outcome::granted ? context_.counters.claims
                                            : context_.counters.renewals);
      if (store_error_ && issuing()) reporter.log(Severity::info, "the store answers again");
      store_error_.reset();
      store_failures_ = 0;
      // The first write after a regression lifts the record; the second shows that it has held.
      if (++renewals_since_regression_ > static_cast<int>(context_.options().lanes)) {
        reporter.clear(Alarm::store_regressed, "the store's records have been lifted, and hold");
      }
      return;
    case Claim::Outcome::regressed:
      ++context_.counters.store_regressions;
      report_regression(claim);
      return;
    case Claim::Outcome::refused:
      chooser_.on_refused(claim);
      break;
    case Claim::Outcome::taken:
    case Claim::Outcome::ousted:
      on_claim_lost(claim, outcome);
      break;
    case Claim::Outcome::released:
      break;
  }
  if (auto drop = claim.node_to_drop()) chores_.push_back(std::move(*drop));
  claims_.erase(claims_.begin() + static_cast<std::ptrdiff_t>(asking_claim_));
}

void Keeper::report_regression(const Claim& claim) {
  if (!context_.reporter.is_raised(Alarm::store_regressed) && context_.options().create) {
    chores_.push_back(survey_.restore_namespace());
  }
  renewals_since_regression_ = 0;
  context_.reporter.raise(
      Alarm::store_regressed, context_.now.wall,
      fmt::format("the store has forgotten a write to worker {}, as after a restore or a fail-over "
                  "to a lagging replica; ids may repeat until `firn workers fence` is run",
                  claim.number()));
}

void Keeper::on_claim_lost(const Claim& claim, Claim::Outcome outcome) {
  if (outcome == Claim::Outcome::taken) {
    leftovers_.push_back(*claim.window());
  } else if (!claim.rival_has_node()) {
    report_regression(claim);
  }
  ++context_.counters.workers_lost;
  context_.reporter.raise(
      Alarm::worker_lost, context_.now.wall,
      fmt::format("worker {} is now held by {}; claiming anew", claim.number(), claim.rival()));
  survey_.restart();
}

void Keeper::on_cannot_claim(const Error& error) {
  claim_error_ = error;
  if (phase_ == Phase::opening) open_failure_ = error;
  claim_retry_at_ = context_.now.boot + backoff(1, 1s, 1s, context_.settings.random());
  claim_deadline_.reset();
  survey_.restart();
  chooser_.reset();
}

std::optional<Request> Keeper::next_request() {
  if (auto request = ask_for_claims()) return request;
  if (!chores_.empty()) {
    asker_ = Asker::chore;
    return chores_.front();
  }
  if (closing()) return std::nullopt;
  if (claims_.size() < context_.options().lanes && context_.now.boot >= claim_retry_at_) {
    if (auto request = acquire()) return request;
  }
  if (issuing() && context_.now.boot >= clock_.comparison_due()) {
    asker_ = Asker::clock;
    return Request{Request::Kind::now};
  }
  return std::nullopt;
}

// In turn, so that on a slow store no lane starves the others.
std::optional<Request> Keeper::ask_for_claims() {
  for (std::size_t tried = 0; tried < claims_.size(); ++tried) {
    asking_claim_ = (asking_claim_ + 1) % claims_.size();
    if (auto request = claims_[asking_claim_].next_request()) {
      asker_ = Asker::claim;
      return request;
    }
  }
  return std::nullopt;
}

std::optional<Request> Keeper::acquire() {
  const Options& options = context_.options();
  if (!context_.geometry.covers(context_.time)) {
    on_cannot_claim(outside_layout_error(options.layout, context_.time));
    return std::nullopt;
  }
  claim_deadline_ = claim_deadline_.value_or(context_.now.boot + options.open_timeout);
  if (!survey_.done()) {
    asker_ = Asker::survey;
    return survey_.next_request();
  }

  Chooser::Choice choice = chooser_.choose(held_numbers(), *claim_deadline_);
  if (auto* claim = std::get_if<Claim>(&choice)) {
    claims_.push_back(std::move(*claim));
    return ask_for_claims();
  }
  if (const auto* wait = std::get_if<Chooser::Wait>(&choice)) {
    survey_.list_again();
    claim_retry_at_ = context_.now.boot + wait->duration;
  } else {
    on_cannot_claim(std::get<Error>(choice));
  }
  return std::nullopt;
}

void Keeper::publish() {
  const std::size_t lanes = context_.options().lanes;
  std::vector<Window> windows;
  for (const Claim& claim : claims_) {
    if (const auto window = claim.window()) windows.push_back(*window);
  }
  const bool complete = windows.size() == lanes;
  if (complete) leftovers_.clear();
  for (const Window& leftover : leftovers_) {
    const auto same_number = [&](const Window& each) { return each.worker == leftover.worker; };
    if (windows.size() < lanes && std::none_of(windows.begin(), windows.end(), same_number)) {
      windows.push_back(leftover);
    }
  }
  std::sort(windows.begin(), windows.end(), [](auto a, auto b) { return a.worker < b.worker; });
  if (windows != published_) {
    published_ = std::move(windows);
    outlet_.publish(published_);
    ++publications_;
  }
  if (!complete || !claim_deadline_) return;

  const std::string numbers = fmt::format("worker {}", fmt::join(held_numbers(), ", "));
  context_.reporter.clear(Alarm::worker_lost, "now issuing as " + numbers);
  context_.reporter.log(Severity::info, "claimed " + numbers);
  chooser_.warn_if_crowded();
  if (phase_ == Phase::opening) start_issuing();
  claim_deadline_.reset();
  claim_error_ = open_failure_ = std::nullopt;
  chooser_.reset();
  survey_.restart();
  survey_.workers().clear();
}

void Keeper::start_issuing() {
  const Geometry& geometry = context_.geometry;
  // Just below a window, so that the sequence carries on from the number's last owner.
  std::uint64_t seed = geometry.sequence_mask();
  for (const Window& window : published_) {
    if (window.start > 0) seed = std::max(seed, geometry.compose(window.start - 1, window.worker));
  }
  // The rest of another id's run is not this generator's, so go on in a later tick (I5).
  const std::uint64_t above = std::max(above_, chooser_.predecessor());
  // So too if this generator has issued in the seed's tick, under the number that it had before.
  const bool tick_is_used = above_ != 0 && geometry.tick_of(above_) == geometry.tick_of(seed);
  outlet_.start(above > seed || tick_is_used ? geometry.end_of_tick(above) : seed);
  phase_ = Phase::issuing;
  ++publications_;
}

void Keeper::watch_deadlines() {
  const auto overdue = [](const Claim& claim) { return claim.overdue(); };
  if (issuing() && std::any_of(claims_.begin(), claims_.end(), overdue)) {
    context_.reporter.raise(
        Alarm::renewal_overdue, context_.now.wall,
        fmt::format("half the window is gone without a renewal, and ids stop in {}: {}",
                    format_duration(to_millis(window_left(context_.time))),
                    store_error_ ? store_error_->message() : "the store is not answering"));
  } else {
    context_.reporter.clear(Alarm::renewal_overdue, "no renewal is overdue any more");
  }
  if (phase_ == Phase::opening && !open_failure_ && claim_deadline_ &&
      context_.now.boot > *claim_deadline_) {
    const Error cause =
        store_error_ ? why_no_window() : chooser_.obstacle().value_or(why_no_window());
    open_failure_ = cause.with_context("open_timeout has passed");
  }
}

BootTime Keeper::next_wake() const {
  const BootTime now = context_.now.boot;
  BootTime wake = now + clock_watch_period;
  if (asker_) return wake;
  BootTime due = claims_.size() < context_.options().lanes ? claim_retry_at_ : wake;
  for (const Claim& claim : claims_) {
    const Duration until_renewal = claim.renewal_due() - context_.reach;
    if (until_renewal > 0s) due = std::min(due, now + until_renewal);
  }
  return std::clamp(store_retry_at_ > now ? store_retry_at_ : due, now, wake);
}

Error Keeper::why_no_window() const {
  if (closing()) return {ErrorCode::closed, "the generator is closed"};
  if (open_failure_) return *open_failure_;
  if (claim_error_ && !store_error_) return *claim_error_;
  const char* what =
      issuing() ? "the window of ids has run out" : "no worker number is claimed yet";
  if (!store_error_) {
    return {ErrorCode::store_unavailable, fmt::format("{}: waiting for the store", what), 10ms};
  }
  return {ErrorCode::store_unavailable, fmt::format("{}: {}", what, store_error_->message()), 1s};
}

Status Keeper::status(BootTime now) const {
  const WallTime time = context_.time + (now - context_.now.boot);
  Status status;
  if (issuing()) {
    for (const Window& window : published_) status.workers.push_back(window.worker);
    status.window_left = to_millis(window_left(time));
  }
  status.reserve = to_millis(context_.reserve);
  status.time_left = std::max(context_.options().layout.end() - to_timestamp(time), 0ms);
  if (const auto skew = clock_.skew()) status.clock_skew = to_millis(*skew);
  status.alarms = context_.reporter.active();
  status.counters = context_.counters;
  return status;
}

std::vector<std::uint64_t> Keeper::held_numbers() const {
  std::vector<std::uint64_t> numbers;
  numbers.reserve(claims_.size());
  for (const Claim& claim : claims_) numbers.push_back(claim.number());
  return numbers;
}

Duration Keeper::window_left(WallTime at) const {
  Position end = 0;
  for (const Window& window : published_) end = std::max(end, window.end);
  return std::max<Duration>(context_.geometry.time_of(context_.geometry.tick_at(end)) - at, 0s);
}

}  // namespace firn
