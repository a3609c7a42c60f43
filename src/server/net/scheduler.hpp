#pragma once

#include <chrono>
#include <functional>

namespace firn::server {

/// An event loop, as those who run on it see it.
class Scheduler {
 public:
  /// Runs `task` on the loop. For any thread.
  virtual void post(std::function<void()> task) = 0;
  /// Runs `task` on the loop after `delay`. For the loop's own thread.
  virtual void post_after(std::chrono::nanoseconds delay, std::function<void()> task) = 0;

 protected:
  ~Scheduler() = default;
};

}  // namespace firn::server
