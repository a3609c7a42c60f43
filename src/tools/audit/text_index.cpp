#include "tools/audit/text_index.hpp"

#include <algorithm>
#include <tuple>

namespace firn::audit {

void TextIndex::add(std::string_view key, std::uint64_t line) {
  auto* const copy = static_cast<char*>(bytes_.allocate(key.size(), 1));
  key.copy(copy, key.size());
  entries_.push_back({static_cast<std::uint32_t>(std::hash<std::string_view>{}(key)),
                      static_cast<std::uint32_t>(key.size()), copy, line});
}

void TextIndex::visit_all(const Visit& visit) {
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.hash, entry.key(), entry.line);
  });
  std::vector<std::uint64_t> lines;
  for (auto entry = entries_.begin(); entry != entries_.end(); lines.clear()) {
    const Entry& first = *entry;
    for (; entry != entries_.end() && entry->hash == first.hash && entry->key() == first.key();
         ++entry) {
      lines.push_back(entry->line);
    }
    visit(first.key(), lines);
  }
}

}  // namespace firn::audit
