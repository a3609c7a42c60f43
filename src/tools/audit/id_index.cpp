#include "tools/audit/id_index.hpp"

#include <algorithm>
#include <numeric>

namespace firn::audit {

void IdIndex::seal() {
  const std::size_t count = pending_.size();
  starts_.assign(block_size + 1, 0);
  std::uint32_t* const starts = starts_.data();
  for (const std::uint64_t key : pending_) ++starts[(key >> rest_bits) + 1];
  std::partial_sum(starts, starts + block_size, starts);

  Block block{.entries = std::vector<std::uint64_t>(count),
              .tops = std::vector<std::uint64_t>((block_size + count) / 64 + 1)};
  const auto set_bit = [tops = block.tops.data()](std::uint64_t bit) {
    tops[bit / 64] |= std::uint64_t{1} << bit % 64;
  };
  for (std::size_t place = 0; place < count; ++place) {
    const std::uint64_t key = pending_[place];
    const std::uint32_t entry = starts[key >> rest_bits]++;
    block.entries[entry] = key << top_bits | place;
    set_bit((key >> rest_bits) + entry);
  }
  set_bit(block_size + count);

  blocks_.push_back(std::move(block));
  sealed_ += count;
  pending_.clear();
}

IdIndex::Parts IdIndex::finish() {
  if (!pending_.empty()) seal();
  return Parts(*this);
}

IdIndex::Parts::Parts(const IdIndex& index) : index_(&index), cursors_(index.blocks_.size()) {
  constexpr std::uint64_t ids_per_part = 16'384;
  const std::uint64_t parts = std::bit_ceil(index.size() / ids_per_part + 1);
  tops_per_part_ = std::max<std::size_t>(block_size / parts, 1);
}

}  // namespace firn::audit
