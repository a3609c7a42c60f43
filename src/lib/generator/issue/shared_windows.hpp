#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "lib/generator/issue/window.hpp"

namespace firn {

/// Windows that one writer replaces while any threads read, without a lock. The writer fills the
/// copy that is not current, so even a writer that is paused half way holds up no reader.
template <template <typename> class Atomic>
class SharedWindows {
  struct Slot {
    Atomic<std::uint64_t> worker{0}, start{0}, end{0};
  };
  struct Copy {
    Atomic<std::size_t> size{0};
    std::vector<Slot> slots;
  };

 public:
  class View {
   public:
    explicit View(const Copy& copy)
        : copy_(copy), size_(copy.size.load(std::memory_order_acquire)) {}

    std::size_t size() const { return size_; }
    Window operator[](std::size_t index) const {
      const Slot& slot = copy_.slots[index];
      return {slot.worker.load(std::memory_order_acquire),
              slot.start.load(std::memory_order_acquire), slot.end.load(std::memory_order_acquire)};
    }

   private:
    const Copy& copy_;
    std::size_t size_;
  };

  explicit SharedWindows(std::size_t capacity) {
    for (Copy& copy : copies_) copy.slots = std::vector<Slot>(capacity);
  }

  void write(std::span<const Window> windows) {
    const std::uint64_t version = version_.load(std::memory_order_relaxed) + 1;
    Copy& copy = copies_[version % 2];
    // Release: a reader that sees any of these also sees that its version has passed.
    for (std::size_t i = 0; i < windows.size(); ++i) {
      copy.slots[i].worker.store(windows[i].worker, std::memory_order_release);
      copy.slots[i].start.store(windows[i].start, std::memory_order_release);
      copy.slots[i].end.store(windows[i].end, std::memory_order_release);
    }
    copy.size.store(windows.size(), std::memory_order_release);
    version_.store(version, std::memory_order_release);
  }

  /// What `look` makes of one whole set of windows. It may also be run on a mixture, whose result
  /// is thrown away, so it must change nothing.
  template <typename Look>
  auto read(Look&& look) const {
    for (;;) {
      const std::uint64_t version = version_.load(std::memory_order_acquire);
      auto result = look(View(copies_[version % 2]));
      if (version_.load(std::memory_order_acquire) == version) return result;
    }
  }

 private:
  Atomic<std::uint64_t> version_{0};
  Copy copies_[2];
};

}  // namespace firn
