#include "tools/sim/schemes/machine_process.hpp"

namespace firn::sim {

// A copy's own threads may run before its machine does. Its connection has not come with it.
void MachineProcess::start() {
  std::optional<Reply> reply;
  if (outstanding_)
    reply = Reply{Error(ErrorCode::store_unavailable, "the connection was lost", {})};
  if (is_copy_ && !spared()) serve({1, world().now()});
  update([] {}, std::move(reply));
}

// A copy is not copied again, since its chance no longer follows from its history.
void MachineProcess::note(Deed deed) {
  if (world().setup.scenario == Scenario::clones && !is_copy_)
    history_.emplace_back(clocks(), std::move(deed));
}

void MachineProcess::replay_on(MachineProcess& copy) {
  copy.is_copy_ = true;
  copy.outstanding_ = outstanding_;
  copy.dice() = first_dice_;
  for (const auto& [time, deed] : history_) {
    copy.replayed_time = time;
    deed(copy);
  }
  copy.replayed_time.reset();
}

void MachineProcess::update(std::function<void()> change, std::optional<Reply> reply) {
  updates_.push_back({std::move(change), std::move(reply)});
  if (std::exchange(locked_, true)) return;
  while (alive() && !updates_.empty()) {
    Update next = std::move(updates_.front());
    updates_.pop_front();
    next.change();
    if (next.reply) outstanding_ = false;
    if (world().setup.scenario == Scenario::clones) {
      note([reply = next.reply](MachineProcess& copy) { copy.step_machine(reply); });
    }
    Step step = step_machine(std::move(next.reply));
    outstanding_ = outstanding_ || step.request;
    if (!alive()) break;
    carry_out(std::move(step));
    after_step();
  }
  locked_ = false;
}

void MachineProcess::carry_out(Step step) {
  for (const Event& event : step.events) world().report(host(), event);
  if (step.request) {
    ask(std::move(*step.request), [this](Reply reply) { update([] {}, std::move(reply)); });
  }
  if (step.wake == BootTime::max()) return;

  const Duration delay =
      std::max<Duration>(step.wake - clocks().boot, std::chrono::microseconds(50));
  const Duration time = world().now() + delay;
  if (time >= wake_time_) return;
  wake_time_ = time;
  later(delay, [this, time] {
    if (time != wake_time_) return;
    wake_time_ = Duration::max();
    update([] {});
  });
}

}  // namespace firn::sim
