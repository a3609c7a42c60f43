// Reads text as people save it: UTF-8, or UTF-16 that says so with a byte-order mark, with any line
// ending. Memory stays constant whatever the input's size.
#pragma once

#include <iconv.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <firn/result.hpp>

namespace firn {

/// Fills the front of a buffer and gives the count; 0 means the end.
using ByteSource = std::function<Result<std::size_t>(std::span<char>)>;

/// Does not close the descriptor.
ByteSource bytes_from_descriptor(int descriptor);
/// `bytes` must outlive the source.
ByteSource bytes_from_memory(std::string_view bytes);

/// Gives its source's text as UTF-8, a chunk at a time.
class TextReader {
 public:
  explicit TextReader(ByteSource source);

  /// Empty at the end. Valid until the next call.
  Result<std::string_view> next_chunk();

 private:
  Result<void> read_more();
  Result<void> read_mark();
  Result<void> convert();

  ByteSource source_;
  /// Null for UTF-8.
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string buffer_;
  /// The part of `buffer_` that has not been given yet.
  std::span<char> unread_;
  std::string converted_;
  bool started_ = false;
  bool ended_ = false;
};

/// Splits at LF, CRLF or CR.
class LineReader {
 public:
  /// A line longer than `max_line` bytes is an error that names it.
  LineReader(ByteSource source, std::size_t max_line);

  /// Without its ending; empty at the end of the input. Valid until the next call.
  Result<std::optional<std::string_view>> next_line();
  /// Of the line last given, from 1.
  std::uint64_t line_number() const { return line_number_; }

 private:
  TextReader reader_;
  std::size_t max_line_;
  std::string_view chunk_;
  std::string line_;
  std::uint64_t line_number_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace firn
