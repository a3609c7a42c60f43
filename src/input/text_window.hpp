#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "lib/platform/try.hpp"
#include "lib/text/text_reader.hpp"

namespace firn::input {

/// The unread front of a text, in one piece.
class TextWindow {
 public:
  /// No row or JSON string may be longer.
  static constexpr std::size_t max_size = std::size_t{16} << 20;

  explicit TextWindow(ByteSource source) : reader_(std::move(source)) {}

  /// Valid until the window grows.
  std::string_view text() const { return std::string_view(buffer_).substr(start_); }
  /// Whether text() is all that is left.
  bool ended() const { return ended_; }
  bool full() const { return text().size() >= max_size; }

  void consume(std::size_t size) { start_ += size; }
  /// Reads until text() has `size` bytes or the input ends.
  Result<void> fill(std::size_t size) {
    buffer_.erase(0, std::exchange(start_, 0));
    while (buffer_.size() < size && !ended_) {
      const auto chunk = FIRN_TRY(reader_.next_chunk());
      ended_ = chunk.empty();
      buffer_ += chunk;
    }
    return {};
  }
  /// Doubles text(), so that scanning it again from the front costs linear time in all.
  Result<void> grow() { return fill(text().size() * 2 + 1); }
  /// Reads no more than it must to give the rest of the line at `start`, without its ending.
  /// The line is cut where text() reaches `limit`.
  Result<std::string_view> line_at(std::size_t start, std::size_t limit) {
    for (std::size_t searched = start;;) {
      const std::string_view front = text().substr(0, limit);
      const std::size_t end = front.find_first_of("\r\n", searched);
      if (end != std::string_view::npos || ended_ || front.size() == limit) {
        return front.substr(start, end - start);
      }
      searched = text().size();
      FIRN_TRY(fill(searched + 1));
    }
  }

 private:
  TextReader reader_;
  std::string buffer_;
  std::size_t start_ = 0;
  bool ended_ = false;
};

/// LF, CRLF and CR each count once.
inline std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char c : text) {
    if (c == '\r' || (c == '\n' && previous != '\r')) ++count;
    previous = c;
  }
  return count;
}

}  // namespace firn::input
