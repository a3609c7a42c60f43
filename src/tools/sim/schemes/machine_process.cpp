#include "tools/sim/schemes/machine_process.hpp"

namespace firn::sim {

void MachineProcess::update(std::function<void()> change, std::optional<Reply> reply) {
  updates_.push_back({std::move(change), std::move(reply)});
  if (std::exchange(locked_, true)) return;
  while (alive() && !updates_.empty()) {
    Update next = std::move(updates_.front());
    updates_.pop_front();
    next.change();
    Step step = step_machine(std::move(next.reply));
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
