// The hot path's clock and atomic, with a chance to pause the thread before every access.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "lib/platform/clock.hpp"

namespace firn::sim {

class Pauser {
 public:
  /// While it lives, the accesses of this thread are the pauser's.
  class Scope {
   public:
    explicit Scope(Pauser* pauser) : outer_(std::exchange(current(), pauser)) {}
    ~Scope() { current() = outer_; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Pauser* outer_;
  };

  static void before_access() {
    if (Pauser* pauser = current()) pauser->maybe_pause();
  }
  virtual Now read_clocks() const = 0;

 protected:
  ~Pauser() = default;
  virtual void maybe_pause() = 0;

 private:
  // The Issuer makes its own atomics, so they cannot be told whose they are.
  static Pauser*& current() {
    thread_local Pauser* pauser = nullptr;
    return pauser;
  }
};

/// Sequentially consistent, whatever order is asked for.
template <typename T>
class PausableAtomic {
 public:
  explicit PausableAtomic(T value) : value_(value) {}

  T load(std::memory_order /*order*/) const {
    Pauser::before_access();
    return value_;
  }
  void store(T value, std::memory_order order) { exchange(value, order); }
  T exchange(T value, std::memory_order /*order*/) {
    Pauser::before_access();
    return std::exchange(value_, value);
  }
  bool compare_exchange_strong(T& expected, T desired, std::memory_order /*order*/) {
    Pauser::before_access();
    if (std::exchange(expected, value_) != value_) return false;
    value_ = desired;
    return true;
  }

 private:
  T value_;
};

class PausableClock {
 public:
  explicit PausableClock(const Pauser& owner) : owner_(owner) {}

  WallTime wall() const { return read().wall; }
  BootTime boot() const { return read().boot; }
  std::uint64_t counter() const { return counts_in(boot().time_since_epoch()); }
  static std::uint64_t counts_in(Duration duration) { return duration.count(); }
  static Duration resolution() { return {}; }

 private:
  Now read() const {
    Pauser::before_access();
    return owner_.read_clocks();
  }

  const Pauser& owner_;
};

}  // namespace firn::sim
