#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace firn::audit {

/// Counts keys whose low bits are evenly spread. Its memory grows with the distinct ones only.
class KeyCounter {
 public:
  struct Entry {
    std::uint64_t key = 0;
    std::uint64_t count = 0;
    /// The ordinal of the second copy.
    std::uint64_t repeated_at = 0;
  };

  void add(std::uint64_t key, std::uint64_t ordinal) {
    std::uint32_t& slot = slot_of(key);
    if (slot != 0) {
      Entry& entry = entries_[slot - 1];
      if (++entry.count == 2) entry.repeated_at = ordinal;
      return;
    }
    entries_[size_] = {key, 1, 0};
    slot = ++size_;
    if (size_ == entries_.size()) grow();
  }

  std::span<const Entry> entries() const { return {entries_.data(), size_}; }

  /// Keeps the memory.
  void clear() {
    std::ranges::fill(slots_, 0);
    size_ = 0;
  }

 private:
  /// Sparse, since a collision costs a mispredicted branch.
  static constexpr std::size_t slots_per_entry = 8;
  static constexpr std::size_t first_capacity = 256;

  std::uint32_t& slot_of(std::uint64_t key) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key & mask;
    while (slots_[at] != 0 && entries_[slots_[at] - 1].key != key) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    entries_.resize(entries_.size() * 2);
    slots_.assign(entries_.size() * slots_per_entry, 0);
    for (std::uint32_t i = 0; i < size_; ++i) slot_of(entries_[i].key) = i + 1;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(first_capacity);
  /// An entry's index plus one; 0 is free.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(first_capacity * slots_per_entry);
  std::uint32_t size_ = 0;
};

}  // namespace firn::audit
