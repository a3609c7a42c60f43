#pragma once

#include <algorithm>
#include <vector>

#include "tools/sim/checkers/checker.hpp"

namespace firn::sim {

/// Once faults stop, every node must work again. Ids from an old window would prove little, so a
/// node must first have a write acknowledged, where its scheme keeps writing.
class Liveness final : public Checker {
 public:
  /// Longer than a clock can have been wrong by, and than a store's doubt can last.
  static constexpr Duration patience = std::chrono::minutes(8);

  Liveness(std::size_t nodes, bool needs_a_write, Complain complain)
      : Checker("liveness", std::move(complain)),
        first_stage_(needs_a_write ? Stage::needs_write : Stage::needs_id),
        stages_(nodes, Stage::faulty) {}

  void on_faults_stopped(Duration now) {
    std::fill(stages_.begin(), stages_.end(), first_stage_);
    deadline_ = now + patience;
  }
  void on_acknowledged(const CounterWrite& write) override {
    Stage& stage = stages_[write.writer.node];
    if (stage == Stage::needs_write && !write.writer_is_closing) stage = Stage::needs_id;
  }
  void on_issued(const Issue& issue) override {
    Stage& stage = stages_[issue.call.caller.node];
    if (stage == Stage::needs_id) stage = Stage::works;
  }

  bool works(std::size_t node) const { return stages_[node] == Stage::works; }

  /// Whether the verdict is in.
  bool judge(Duration now) const {
    for (std::size_t node = 0; node < stages_.size(); ++node) {
      if (works(node)) continue;
      if (now < deadline_) return false;
      fail("node " + std::to_string(node) + " does not work eight minutes after the last fault");
      break;
    }
    return true;
  }

 private:
  enum class Stage { faulty, needs_write, needs_id, works };

  Stage first_stage_;
  std::vector<Stage> stages_;
  Duration deadline_ = Duration::max();
};

}  // namespace firn::sim
