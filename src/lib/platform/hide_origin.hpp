#pragma once

namespace firn {

/// For a thread_local. If g++ knows that it is one, it asks the dynamic loader for it at every use.
template <typename T>
T& hide_origin(T& object) noexcept {
  T* address = &object;
  asm("" : "+r"(address));
  return *address;
}

}  // namespace firn
