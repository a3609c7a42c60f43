#pragma once

#include <atomic>
#include <memory>

namespace firn {

/// The process's one T, made at the first call and never destroyed. Use it in place of a static
/// inside a function, whose guard is a lock that a forked child could inherit held. Threads may
/// race: then several are made and one is kept.
template <typename T>
T& made_once() {
  constinit static std::atomic<T*> shared{nullptr};
  T* known = shared.load(std::memory_order_acquire);
  if (known != nullptr) [[likely]]
    return *known;
  auto made = std::make_unique<T>();
  return shared.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

}  // namespace firn
