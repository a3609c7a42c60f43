#include "lib/driver/driver.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "lib/driver/event_queue.hpp"
#include "lib/platform/no_throw.hpp"

namespace firn {

// Shared with the timers and replies that are still to come, which find it stopped.
class Driver::State : public std::enable_shared_from_this<State> {
 public:
  using Lock = std::unique_lock<std::mutex>;

  State(Machine& machine, Connection& connection, Duration store_timeout, Hooks hooks)
      : machine_(&machine),
        connection_(connection),
        store_timeout_(store_timeout),
        hooks_{queued(std::move(hooks.on_event)), std::move(hooks.after_reply)} {}

  Lock lock() { return Lock(mutex_); }

  // Needs the lock.
  void step(std::optional<Reply> reply) {
    if (machine_ == nullptr) return;
    Step step = machine_->step(read_clocks(), std::move(reply));
    if (step.request) {
      connection_.submit(
          std::move(*step.request), store_timeout_,
          [self = shared_from_this()](Reply next) { self->on_reply(std::move(next)); });
    }
    wake_at(step.wake);
    if (hooks_.on_event) {
      for (const Event& event : step.events) hooks_.on_event(event);
    }
    stepped_.notify_all();
  }

  // Needs the lock. Only the earliest timer is live; the machine asks again when that one fires.
  void wake_at(BootTime when) {
    if (when >= timer_due_) return;
    timer_due_ = when;
    connection_.timers().run_at(when, [weak = weak_from_this(), when] {
      if (const auto self = weak.lock()) self->on_timer(when);
    });
  }

  bool wait_until(Deadline deadline, const std::function<bool()>& done) {
    Lock held = lock();
    return stepped_.wait_until(held, deadline, done);
  }

  // Gives up the handler, whose last copy must not be destroyed on the connection's threads.
  EventHandler stop() {
    Lock held = lock();
    machine_ = nullptr;
    stepped_.wait(held, [&] { return !in_hook_; });
    return std::exchange(hooks_.on_event, nullptr);
  }

 private:
  void on_reply(Reply reply) {
    Lock held = lock();
    step(std::move(reply));
    if (machine_ == nullptr || !hooks_.after_reply) return;
    in_hook_ = true;
    held.unlock();
    // A hook that throws must not stop renewals, and there is nobody to tell.
    static_cast<void>(no_throw([&] { return hooks_.after_reply(), Result<void>(); }));
    held.lock();
    in_hook_ = false;
    if (machine_ == nullptr) stepped_.notify_all();
  }

  void on_timer(BootTime due) {
    const Lock held = lock();
    if (due != timer_due_) return;
    timer_due_ = BootTime::max();
    step(std::nullopt);
  }

  std::mutex mutex_;
  std::condition_variable stepped_;
  Machine* machine_;
  Connection& connection_;
  Duration store_timeout_;
  Hooks hooks_;
  BootTime timer_due_ = BootTime::max();
  bool in_hook_ = false;
};

Driver::Driver(Machine& machine, std::shared_ptr<Connection> connection, Duration store_timeout,
               Hooks hooks)
    : connection_(std::move(connection)),
      state_(std::make_shared<State>(machine, *connection_, store_timeout, std::move(hooks))) {}

Driver::~Driver() { flush_events(state_->stop()); }

void Driver::update(const std::function<void()>& change) {
  const State::Lock held = state_->lock();
  change();
  state_->step(std::nullopt);
}

void Driver::wake() {
  const State::Lock held = state_->lock();
  state_->wake_at(boot_now());
}

void Driver::inspect(const std::function<void()>& look) const {
  const State::Lock held = state_->lock();
  look();
}

bool Driver::wait_until(Deadline deadline, const std::function<bool()>& done) const {
  return state_->wait_until(deadline, done);
}

}  // namespace firn
