#pragma once

#include <atomic>
#include <memory>

#include "lib/platform/fork.hpp"

namespace firn {

/// Owns one T for each process: a forked child starts without one and never touches its parent's.
template <typename T>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    if (T* own = find()) {
      delete own;
    } else if (T* inherited = newest_.load()) {
      abandon_inherited(inherited);
    }
  }

  /// This process's T, or null.
  T* find() const noexcept { return current_->load(std::memory_order_acquire); }

  /// The T of this process or, failing that, of the nearest ancestor. Only its atomics may be read.
  const T* newest() const noexcept { return newest_.load(); }

  /// This process's T, made now if need be. Threads may race: then several are made and one is
  /// kept, so `make` should only construct. It returns a std::unique_ptr<T>.
  template <typename Make>
  T& get(Make&& make) {
    T* own = find();
    if (own != nullptr) return *own;
    std::unique_ptr<T> made = make();
    if (!current_->compare_exchange_strong(own, made.get())) return *own;
    if (T* inherited = newest_.exchange(made.get())) abandon_inherited(inherited);
    return *made.release();
  }

 private:
  WipedOnFork<std::atomic<T*>> current_;
  std::atomic<T*> newest_{nullptr};
};

}  // namespace firn
