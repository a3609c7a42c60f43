#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/sim/checkers/checker.hpp"

namespace firn::sim {
namespace {

/// A process and a counter.
using Holding = std::pair<std::size_t, std::uint64_t>;

Holding holding_of(const CounterWrite& write) { return {write.writer.process, write.counter}; }
Holding holding_of(const Issue& issue) { return {issue.call.caller.process, issue.counter}; }

std::string describe(const Issue& issue) {
  return fmt::format("node {} issued {} (counter {}, positions {} to {})", issue.call.caller.node,
                     issue.first, issue.counter, issue.position, issue.position + issue.count - 1);
}

std::string describe(const CounterWrite& write) {
  return fmt::format("node {} moved the ceiling of counter {} from {} to {}", write.writer.node,
                     write.counter, write.before.ceiling, write.after.ceiling);
}

class AcknowledgedWindows final : public Checker {
 public:
  explicit AcknowledgedWindows(Complain complain) : Checker("I1", std::move(complain)) {}

  void on_acknowledged(const CounterWrite& write) override {
    grants_[holding_of(write)].push_back(
        {write.claim_start, write.after.ceiling, write.writer.opening});
  }

  void on_issued(const Issue& issue) override {
    const std::vector<Grant>& grants = grants_[holding_of(issue)];
    // A sequence joins blocks that touch, so one run may span several grants.
    for (std::uint64_t position = issue.position; position < issue.position + issue.count;) {
      const auto grant = std::find_if(grants.rbegin(), grants.rend(), [&](const Grant& each) {
        return each.start <= position && position < each.end &&
               each.opening >= issue.call.caller.opening;
      });
      if (grant == grants.rend()) {
        fail(describe(issue) + " outside the windows that the store has acknowledged to it");
        return;
      }
      position = grant->end;
    }
  }

 private:
  struct Grant {
    std::uint64_t start;
    std::uint64_t end;
    std::size_t opening;
  };
  std::map<Holding, std::vector<Grant>> grants_;
};

class RisingCeilings final : public Checker {
 public:
  explicit RisingCeilings(Complain complain) : Checker("I2", std::move(complain)) {}

  void on_applied(const CounterWrite& write) override {
    if (write.after.revision <= write.before.revision) {
      fail(describe(write) + " without a new revision, so a stale swap could match");
    }
    if (write.after.ceiling < write.before.ceiling && !write.writer_is_closing) {
      fail(describe(write) + " although it is not closing");
    }
  }
};

class SafeReleases final : public Checker {
 public:
  explicit SafeReleases(Complain complain) : Checker("I3", std::move(complain)) {}

  void on_applied(const CounterWrite& write) override {
    if (write.after.ceiling >= write.before.ceiling || !write.writer_is_closing) return;
    released_[holding_of(write)] = write.after.ceiling;
    if (!write.renews || write.previous_writer != write.writer) {
      fail(describe(write) + " on a record that it did not write last");
    } else if (write.after.ceiling < write.claim_start) {
      fail(fmt::format("{}, below the start of its claim, {}", describe(write), write.claim_start));
    } else if (write.after.ceiling < issued_to_[write.counter]) {
      fail(fmt::format("{}, but position {} has been issued", describe(write),
                       issued_to_[write.counter] - 1));
    }
  }

  void on_issued(const Issue& issue) override {
    const std::uint64_t end = issue.position + issue.count;
    issued_to_[issue.counter] = std::max(issued_to_[issue.counter], end);
    const auto released = released_.find(holding_of(issue));
    if (released != released_.end() && end > released->second) {
      fail(fmt::format("{} after releasing all from {}", describe(issue), released->second));
    }
  }

 private:
  std::map<std::uint64_t, std::uint64_t> issued_to_;
  std::map<Holding, std::uint64_t> released_;
};

class FreshTokens final : public Checker {
 public:
  explicit FreshTokens(Complain complain) : Checker("I4", std::move(complain)) {}

  void on_applied(const CounterWrite& write) override {
    const bool same_token = write.after.token == write.before.token;
    if (same_token ? write.writer != write.previous_writer
                   : !tokens_.insert(write.after.token).second) {
      fail(describe(write) + " under the token of an earlier claim");
    }
  }
  void on_acknowledged(const CounterWrite& write) override {
    std::uint64_t& sure = ceilings_[holding_of(write)].sure;
    sure = std::max(sure, write.after.ceiling);
  }
  void on_unknown_outcome(const CounterWrite& write) override {
    std::uint64_t& doubtful = ceilings_[holding_of(write)].doubtful;
    doubtful = std::max(doubtful, write.after.ceiling);
  }
  void on_issued(const Issue& issue) override {
    const Ceilings& ceilings = ceilings_[holding_of(issue)];
    if (issue.position + issue.count > ceilings.sure && issue.position < ceilings.doubtful) {
      fail(describe(issue) + " on the strength of a swap whose outcome was unknown");
    }
  }

 private:
  struct Ceilings {
    std::uint64_t sure = 0;
    std::uint64_t doubtful = 0;
  };
  std::set<std::string> tokens_;
  std::map<Holding, Ceilings> ceilings_;
};

class RisingIds final : public Checker {
 public:
  RisingIds(OrderPromise promise, Complain complain)
      : Checker("I5", std::move(complain)), promise_(promise) {}

  void on_issued(const Issue& issue) override {
    // Calls that overlap may return in either order, so only those that had ended count.
    const std::uint64_t floor =
        promise_.across_processes ? issue.call.highest_of_all : issue.call.highest_of_process;
    if (issue.first <= floor) fail(fmt::format("{} after {}", describe(issue), floor));

    if (!promise_.one_number_a_tick) return;
    Latest& latest = latest_[issue.call.caller.process];
    if (issue.tick == latest.tick && issue.counter != latest.counter) {
      fail(fmt::format("{} in a tick in which it had used number {}", describe(issue),
                       latest.counter));
    }
    if (issue.tick > latest.tick) latest = {issue.tick, issue.counter};
  }

 private:
  struct Latest {
    std::uint64_t tick = 0;
    std::uint64_t counter = 0;
  };
  OrderPromise promise_;
  std::map<std::size_t, Latest> latest_;
};

class OneLayout final : public Checker {
 public:
  explicit OneLayout(Complain complain) : Checker("I6", std::move(complain)) {}

  void on_layout_registered(std::string_view layout) override {
    if (!layout_.empty() && layout != layout_) {
      fail(fmt::format("the namespace's layout went from {} to {}", layout_, layout));
    }
    layout_ = layout;
  }
  void on_issued(const Issue& issue) override {
    if (issue.layout == layout_) return;
    fail(fmt::format("{} in the layout {}, but the namespace has {}", describe(issue), issue.layout,
                     layout_.empty() ? "none" : layout_));
  }

 private:
  std::string layout_;
};

}  // namespace

std::vector<std::unique_ptr<Checker>> invariant_checkers(OrderPromise order,
                                                         const Checker::Complain& complain) {
  std::vector<std::unique_ptr<Checker>> checkers;
  checkers.push_back(std::make_unique<AcknowledgedWindows>(complain));
  checkers.push_back(std::make_unique<RisingCeilings>(complain));
  checkers.push_back(std::make_unique<SafeReleases>(complain));
  checkers.push_back(std::make_unique<FreshTokens>(complain));
  checkers.push_back(std::make_unique<RisingIds>(order, complain));
  checkers.push_back(std::make_unique<OneLayout>(complain));
  return checkers;
}

}  // namespace firn::sim
