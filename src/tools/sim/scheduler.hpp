#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "lib/platform/clock.hpp"

namespace firn::sim {

/// Virtual time: the true time since the run began, and what is to happen when.
class Scheduler {
 public:
  using Action = std::function<void()>;

  Duration now() const { return now_; }
  bool stopped() const { return stopped_; }
  void stop() { stopped_ = true; }

  void after(Duration delay, Action action) {
    queue_.push_back({now_ + std::max(delay, Duration::zero()), ++scheduled_, std::move(action)});
    std::push_heap(queue_.begin(), queue_.end(), is_later);
  }

  /// An action may call this too. That is how a thread is paused half way through a function: the
  /// rest of the world goes on further up its stack.
  void run_until(Duration end) {
    while (!stopped_ && !queue_.empty() && queue_.front().time <= end) {
      std::pop_heap(queue_.begin(), queue_.end(), is_later);
      const Entry entry = std::move(queue_.back());
      queue_.pop_back();
      now_ = entry.time;
      entry.action();
    }
    if (!stopped_) now_ = std::max(now_, end);
  }

 private:
  struct Entry {
    Duration time;
    std::uint64_t order;
    Action action;
  };
  static constexpr auto is_later = [](const Entry& a, const Entry& b) {
    return a.time != b.time ? a.time > b.time : a.order > b.order;
  };

  Duration now_{};
  std::uint64_t scheduled_ = 0;
  bool stopped_ = false;
  std::vector<Entry> queue_;
};

}  // namespace firn::sim
