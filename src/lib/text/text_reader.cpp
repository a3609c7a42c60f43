#include "lib/text/text_reader.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

constexpr std::size_t chunk_size = 64 * 1024;

void append_utf8(std::string& out, std::uint32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xff80U >> trailing | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

}  // namespace

ByteSource bytes_from_descriptor(int descriptor) {
  return [descriptor](std::span<char> buffer) -> Result<std::size_t> {
    for (;;) {
      const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) return invalid("cannot read: " + std::generic_category().message(errno));
    }
  };
}

ByteSource bytes_from_memory(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable -> Result<std::size_t> {
    const std::size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
}

TextReader::TextReader(ByteSource source) : source_(std::move(source)), buffer_(chunk_size, '\0') {}

Result<std::string_view> TextReader::next_chunk() {
  while (!ended_) {
    FIRN_TRY(read_more());
    std::size_t mark = 0;
    if (encoding_ == Encoding::unknown) {
      if (filled_ < 3 && !ended_) continue;
      mark = detect_encoding();
    }
    const std::string_view bytes = std::string_view(buffer_).substr(mark, filled_ - mark);
    if (encoding_ == Encoding::utf8) {
      filled_ = 0;
      if (!bytes.empty()) return bytes;
      continue;
    }
    const std::string_view rest = bytes.substr(convert_utf16(bytes));
    if (ended_ && !rest.empty())
      return invalid("the UTF-16 text ends in the middle of a character");
    std::memmove(buffer_.data(), rest.data(), rest.size());
    filled_ = rest.size();
    if (!converted_.empty()) return std::string_view(converted_);
  }
  return std::string_view();
}

Result<void> TextReader::read_more() {
  const auto count = FIRN_TRY(source_(std::span(buffer_).subspan(filled_)));
  filled_ += count;
  bytes_read_ += count;
  ended_ = count == 0;
  return {};
}

// Gives the length of the byte-order mark. UTF-16 without one shows by its zero bytes.
std::size_t TextReader::detect_encoding() {
  const std::string_view start(buffer_.data(), filled_);
  const bool marked = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
  if (marked || (start.size() >= 2 && (start[0] == 0) != (start[1] == 0))) {
    const bool big = start[0] == 0 || (marked && start[0] == '\xfe');
    encoding_ = big ? Encoding::utf16_big : Encoding::utf16_little;
    return marked ? 2 : 0;
  }
  encoding_ = Encoding::utf8;
  return start.starts_with("\xef\xbb\xbf") ? 3 : 0;
}

// Gives how many bytes were used: a character that is cut off waits for the next read.
std::size_t TextReader::convert_utf16(std::string_view bytes) {
  const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
  const auto unit = [&](std::size_t at) {
    return std::uint32_t{static_cast<unsigned char>(bytes[at + high])} << 8 |
           static_cast<unsigned char>(bytes[at + 1 - high]);
  };
  converted_.clear();
  std::size_t at = 0;
  for (; at + 2 <= bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800) {
      if (at + 4 > bytes.size()) break;
      if ((unit(at + 2) & 0xfc00) == 0xdc00) {
        at += 2;
        code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
      }
    }
    append_utf8(converted_, code >= 0xd800 && code < 0xe000 ? 0xfffd : code);
  }
  return at;
}

LineReader::LineReader(ByteSource source, std::size_t max_line)
    : reader_(std::move(source)), max_line_(max_line) {}

Result<std::optional<std::string_view>> LineReader::next_line() {
  line_.clear();
  for (;;) {
    if (chunk_.empty()) {
      const auto chunk = FIRN_TRY(reader_.next_chunk());
      chunk_ = chunk;
      if (chunk_.empty() && line_.empty()) return std::nullopt;
      if (chunk_.empty()) break;
    }
    if (std::exchange(after_carriage_return_, false) && chunk_.front() == '\n') {
      chunk_.remove_prefix(1);
    }
    const auto* const end =
        std::find_if(chunk_.begin(), chunk_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line_.append(chunk_.begin(), end);
    if (line_.size() > max_line_) {
      return invalid(
          fmt::format("line {} is longer than {} bytes", line_number_ + 1, with_commas(max_line_)));
    }
    chunk_ = {end, chunk_.end()};
    if (chunk_.empty()) continue;
    after_carriage_return_ = chunk_.front() == '\r';
    chunk_.remove_prefix(1);
    break;
  }
  ++line_number_;
  return std::string_view(line_);
}

}  // namespace firn
