// Holds a list of ids in 8.25 bytes each, with their order, and gives them back in parts that are
// small enough for the CPU's cache, with all copies of an id in one part.
//
// Ids are scrambled, reversibly, into evenly spread keys. Each block of 65,536 keys is sorted by
// its top 16 bits. Sorted, those take two bits a key in unary (Elias-Fano coding), which frees
// their room for the key's place in the block. A part is a range of top bits from every block.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace firn::audit {

class IdIndex {
 public:
  static constexpr std::uint64_t key_of(std::uint64_t id) { return fold(fold(id) * multiplier); }
  static constexpr std::uint64_t id_of(std::uint64_t key) { return fold(fold(key) * inverse); }

  void add(std::uint64_t id) {
    pending_.push_back(key_of(id));
    if (pending_.size() == block_size) seal();
  }
  std::uint64_t size() const { return sealed_ + pending_.size(); }

  /// Walks the parts in turn. A copy walks the same ones again.
  class Parts {
   public:
    bool done() const { return next_top_ == block_size; }
    double fraction_done() const { return static_cast<double>(next_top_) / block_size; }

    /// Calls visit(key, ordinal) for all of the next part; for each key, by rising ordinal.
    template <typename Visit>
    void visit_next(Visit&& visit);

   private:
    friend class IdIndex;
    struct Cursor {
      std::uint32_t entry = 0;
      std::uint32_t bit = 0;
    };

    explicit Parts(const IdIndex& index);

    const IdIndex* index_;
    std::vector<Cursor> cursors_;
    std::size_t tops_per_part_;
    std::size_t next_top_ = 0;
  };

  /// Nothing may be added afterwards.
  Parts finish();

 private:
  static constexpr int top_bits = 16;
  static constexpr int rest_bits = 64 - top_bits;
  static constexpr std::size_t block_size = std::size_t{1} << top_bits;
  static constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t inverse = 0xf1de83e19937733d;
  static_assert(multiplier * inverse == 1);

  struct Block {
    /// The rest of each key, above its place in the block.
    std::vector<std::uint64_t> entries;
    /// Entry i, whose top bits are t, sets bit t + i. One more, with t = block_size, ends them.
    std::vector<std::uint64_t> tops;
  };

  /// Its own inverse.
  static constexpr std::uint64_t fold(std::uint64_t bits) { return bits ^ bits >> 32; }
  void seal();

  std::vector<Block> blocks_;
  std::uint64_t sealed_ = 0;
  std::vector<std::uint64_t> pending_;
  std::vector<std::uint32_t> starts_;
};

template <typename Visit>
void IdIndex::Parts::visit_next(Visit&& visit) {
  next_top_ += tops_per_part_;
  const std::uint64_t limit = next_top_;
  const std::size_t count = cursors_.size();
  for (std::size_t b = 0; b < count; ++b) {
    if (b + 2 < count) {
      // Each block gives too little at a time for the CPU to see the pattern.
      const Block& ahead = index_->blocks_[b + 2];
      __builtin_prefetch(ahead.entries.data() + cursors_[b + 2].entry);
      __builtin_prefetch(ahead.tops.data() + cursors_[b + 2].bit / 64);
    }
    const std::uint64_t* const entries = index_->blocks_[b].entries.data();
    const std::uint64_t* const tops = index_->blocks_[b].tops.data();
    std::uint32_t entry = cursors_[b].entry;
    std::uint32_t word = cursors_[b].bit / 64;
    std::uint64_t bits = tops[word] & ~std::uint64_t{0} << cursors_[b].bit % 64;
    for (;; ++entry, bits &= bits - 1) {
      while (bits == 0) bits = tops[++word];
      const auto bit = word * 64 + static_cast<std::uint32_t>(std::countr_zero(bits));
      const std::uint64_t top = bit - entry;
      if (top >= limit) {
        cursors_[b] = {entry, bit};
        break;
      }
      visit(top << rest_bits | entries[entry] >> top_bits,
            b * block_size + entries[entry] % block_size);
    }
  }
}

}  // namespace firn::audit
