#include "tools/audit/input/text_window.hpp"

#include "lib/platform/try.hpp"

namespace firn::audit {

Result<void> TextWindow::fill(std::size_t size) {
  buffer_.erase(0, start_);
  start_ = 0;
  while (buffer_.size() < size && !ended_) {
    const auto chunk = FIRN_TRY(reader_.next_chunk());
    ended_ = chunk.empty();
    buffer_ += chunk;
  }
  return {};
}

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char c : text) {
    if (c == '\r' || (c == '\n' && previous != '\r')) ++count;
    previous = c;
  }
  return count;
}

}  // namespace firn::audit
