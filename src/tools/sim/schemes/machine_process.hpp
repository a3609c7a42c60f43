#pragma once

#include <deque>
#include <functional>

#include "tools/sim/process.hpp"

namespace firn::sim {

/// Does for a Machine in virtual time what the Driver does in production.
class MachineProcess : public Process {
 public:
  using Process::Process;

  void start() override {
    update([] {});
  }

 protected:
  virtual Step step_machine(std::optional<Reply> reply) = 0;
  virtual void after_step() = 0;

  /// Runs `change` and then a step, under the machine's lock: a thread may be paused holding it.
  void update(std::function<void()> change, std::optional<Reply> reply = std::nullopt);

 private:
  struct Update {
    std::function<void()> change;
    std::optional<Reply> reply;
  };

  void carry_out(Step step);

  std::deque<Update> updates_;
  bool locked_ = false;
  Duration wake_time_ = Duration::max();
};

}  // namespace firn::sim
