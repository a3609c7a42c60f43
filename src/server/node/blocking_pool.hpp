#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace firn::server {

/// Runs calls that block, off the event loops. Threads start as they are needed.
class BlockingPool {
 public:
  BlockingPool(std::size_t max_threads, std::size_t max_queued)
      : max_threads_(max_threads), max_queued_(max_queued) {}
  /// Drops the jobs that have not started, and waits for the others.
  ~BlockingPool();

  /// Takes no more jobs, finishes those that are queued, and ends its threads.
  void shut_down();

  /// False, and the job is dropped, if the queue is full.
  [[nodiscard]] bool submit(std::function<void()> job);
  /// Whether every job was done within `limit`.
  bool wait_until_idle(std::chrono::milliseconds limit);
  /// Jobs that are queued or running.
  std::size_t pending() const;

 private:
  void work();

  const std::size_t max_threads_;
  const std::size_t max_queued_;
  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable idle_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::thread> threads_;
  std::size_t pending_ = 0;
  bool closing_ = false;
};

}  // namespace firn::server
