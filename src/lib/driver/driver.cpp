#include "lib/driver/driver.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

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
        hooks_(std::move(hooks)) {}

  Lock lock() { return Lock(mutex_); }

  void step(Lock& lock, std::optional<Reply> reply) {
    if (machine_ == nullptr) return;
    Step step = machine_->step(read_clocks(), std::move(reply));
    if (step.request) {
      connection_.submit(
          std::move(*step.request), store_timeout_,
          [self = shared_from_this()](Reply next) { self->on_reply(std::move(next)); });
    }
    wake_at(step.wake);
    for (Event& event : step.events) events_.push_back(std::move(event));
    stepped_.notify_all();
    deliver_events(lock);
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

  void stop() {
    Lock held = lock();
    machine_ = nullptr;
    stepped_.wait(held, [&] { return running_hooks_ == 0; });
  }

 private:
  void on_reply(Reply reply) {
    Lock held = lock();
    step(held, std::move(reply));
    if (machine_ != nullptr && hooks_.after_reply) run_hook(held, hooks_.after_reply);
  }

  void on_timer(BootTime due) {
    Lock held = lock();
    if (due != timer_due_) return;
    timer_due_ = BootTime::max();
    step(held, std::nullopt);
  }

  // One thread at a time delivers, so events keep their order without the lock being held.
  void deliver_events(Lock& held) {
    if (delivering_) return;
    delivering_ = true;
    while (!events_.empty()) {
      const Event event = std::move(events_.front());
      events_.pop_front();
      if (hooks_.on_event) run_hook(held, [&] { hooks_.on_event(event); });
    }
    delivering_ = false;
  }

  void run_hook(Lock& held, const std::function<void()>& hook) {
    ++running_hooks_;
    held.unlock();
    // A handler that throws must not stop renewals, and there is nobody to tell.
    static_cast<void>(no_throw([&] { return hook(), Result<void>(); }));
    held.lock();
    if (--running_hooks_ == 0 && machine_ == nullptr) stepped_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable stepped_;
  Machine* machine_;
  Connection& connection_;
  Duration store_timeout_;
  Hooks hooks_;
  BootTime timer_due_ = BootTime::max();
  std::deque<Event> events_;
  bool delivering_ = false;
  int running_hooks_ = 0;
};

Driver::Driver(Machine& machine, std::shared_ptr<Connection> connection, Duration store_timeout,
               Hooks hooks)
    : connection_(std::move(connection)),
      state_(std::make_shared<State>(machine, *connection_, store_timeout, std::move(hooks))) {}

Driver::~Driver() { state_->stop(); }

void Driver::update(const std::function<void()>& change) {
  State::Lock held = state_->lock();
  change();
  state_->step(held, std::nullopt);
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
