// JSON as a stream of tokens. Unlike a general parser it keeps numbers as they were written, knows
// each token's line, and reads any number of documents in constant memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tools/audit/input/text_window.hpp"

namespace firn::audit {

struct JsonToken {
  enum class Kind { begin_object, end_object, begin_array, end_array, key, scalar, end };

  Kind kind = Kind::end;
  /// A key or a scalar, without quotation marks and with its escapes as written.
  std::string_view text;
};

/// Checks the nesting, and passes over comments and a comma before a closing bracket.
class JsonScanner {
 public:
  explicit JsonScanner(TextWindow& window) : window_(window) {}

  /// The token is valid until the next call.
  Result<JsonToken> next();
  /// Of the token last given.
  std::uint64_t line() const { return line_; }

 private:
  enum class Expect { value, key, colon, comma };

  /// The size of the piece at the front of `text`; 0 if it has not wholly arrived.
  std::size_t measure(std::string_view text) const;
  Result<JsonToken> accept(std::string_view piece);
  void finish_value() { expect_ = open_.empty() ? Expect::value : Expect::comma; }
  Error fault(std::string_view what) const;

  TextWindow& window_;
  /// The brackets that are open.
  std::string open_;
  Expect expect_ = Expect::value;
  std::uint64_t line_ = 1;
};

/// A key with its escapes resolved.
std::string unescape_json(std::string_view text);

}  // namespace firn::audit
