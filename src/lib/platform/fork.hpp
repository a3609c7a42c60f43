#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>
#include <set>
#include <type_traits>

namespace firn {

/// Zeroed memory that a forked child finds zeroed again. Throws std::bad_alloc.
void* allocate_wiped_on_fork(std::size_t size);
void free_wiped_on_fork(void* memory, std::size_t size) noexcept;

/// A T whose bytes are all zero in a forked child. Costs its readers nothing.
template <typename T>
class WipedOnFork {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  WipedOnFork() : value_(new(allocate_wiped_on_fork(sizeof(T))) T{}) {}
  ~WipedOnFork() { free_wiped_on_fork(value_, sizeof(T)); }
  WipedOnFork(const WipedOnFork&) = delete;
  WipedOnFork& operator=(const WipedOnFork&) = delete;

  T* operator->() const noexcept { return value_; }
  T& operator*() const noexcept { return *value_; }

 private:
  T* value_;
};

/// A word that is not zero when this returns. In a child it never holds what it did in an ancestor.
const std::atomic<std::uint64_t>& process_generation();

/// Keeps an object inherited from the parent reachable and never destroys it: its threads are gone,
/// its locks may be held and its connections are the parent's.
void abandon_inherited(const void* object);

/// fork() waits while any thread holds one of these. Not reentrant.
class ForkBarrier {
 public:
  ForkBarrier();
  ~ForkBarrier();
  ForkBarrier(const ForkBarrier&) = delete;
  ForkBarrier& operator=(const ForkBarrier&) = delete;
};

/// A piece of work on one of the library's own threads. fork() lets it end and holds back the next,
/// so that a child inherits no lock of an allocator or a client library. One that has run for
/// `patience` is taken to be waiting for a server, and no longer delays fork().
class BackgroundTask {
 public:
  using Deadlines = std::multiset<std::chrono::steady_clock::time_point>;
  static constexpr std::chrono::milliseconds default_patience{250};

  explicit BackgroundTask(std::chrono::milliseconds patience = default_patience);
  ~BackgroundTask();
  BackgroundTask(const BackgroundTask&) = delete;
  BackgroundTask& operator=(const BackgroundTask&) = delete;

 private:
  Deadlines::iterator entry_;
};

}  // namespace firn
