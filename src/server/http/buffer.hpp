#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>

namespace firn::server {

/// A queue of bytes that, unlike std::string, gives room to write in without clearing it first.
class Buffer {
 public:
  bool empty() const { return begin_ == end_; }
  std::size_t size() const { return end_ - begin_; }
  std::string_view view() const { return {bytes_.get() + begin_, size()}; }

  /// Room for `count` bytes at the end; commit() says where the writing stopped.
  char* prepare(std::size_t count) {
    if (capacity_ - end_ < count) make_room(count);
    return bytes_.get() + end_;
  }
  void commit(const char* end) { end_ = static_cast<std::size_t>(end - bytes_.get()); }

  void append(std::string_view text) {
    commit(std::copy_n(text.data(), text.size(), prepare(text.size())));
  }
  void consume(std::size_t count) {
    begin_ += count;
    if (empty()) clear();
  }
  void clear() { begin_ = end_ = 0; }

 private:
  void make_room(std::size_t count) {
    const std::string_view kept = view();
    if (kept.size() + count <= capacity_) {
      std::memmove(bytes_.get(), kept.data(), kept.size());
    } else {
      const std::size_t capacity = std::max(kept.size() + count, 2 * kept.size());
      auto larger = std::make_unique_for_overwrite<char[]>(capacity);
      std::copy(kept.begin(), kept.end(), larger.get());
      bytes_ = std::move(larger);
      capacity_ = capacity;
    }
    begin_ = 0;
    end_ = kept.size();
  }

  std::unique_ptr<char[]> bytes_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace firn::server
