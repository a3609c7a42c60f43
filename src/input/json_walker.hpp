#pragma once

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/text_window.hpp"
#include "lib/text/strings.hpp"

namespace firn::input {

/// Walks the documents of a text, and keeps the path of the value at hand. The names in upper case
/// are those of RapidJSON's stream and handler.
class JsonWalker : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonWalker> {
 public:
  /// An object or a row that stands by itself or in an array.
  struct Record {
    std::uint64_t line = 0;
    /// How many cells had been given before it opened.
    std::uint64_t cells_before = 0;
  };

  explicit JsonWalker(TextWindow& window) : window_(window) {}
  virtual ~JsonWalker() = default;

  Result<void> walk() {
    constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag |
                               rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseCommentsFlag |
                               rapidjson::kParseTrailingCommasFlag | rapidjson::kParseNanAndInfFlag;
    rapidjson::Reader reader;
    do {
      skip_fences();
    } while (reader.Parse<flags>(*this, *this) && !error_);
    if (error_) return *error_;
    const bool at_end = rest_.empty();
    if (at_end && reader.GetParseErrorCode() == rapidjson::kParseErrorDocumentEmpty) return {};
    return fault(at_end ? "it ends in the middle of a document"
                        : rapidjson::GetParseError_En(reader.GetParseErrorCode()));
  }

  char Peek() { return rest_.empty() && !refill() ? '\0' : rest_.front(); }
  char Take() {
    const char c = Peek();
    if (!rest_.empty()) rest_.remove_prefix(1);
    if (c == '\r' || (c == '\n' && previous_ != '\r')) ++line_;
    return previous_ = c;
  }
  // Only a parser that works in place calls these.
  static std::size_t Tell() { return 0; }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  bool Null() { return scalar("null"); }
  bool Bool(bool value) { return scalar(value ? "true" : "false"); }
  bool String(const char* text, unsigned size, bool /*copy*/) { return scalar({text, size}); }
  bool Key(const char* text, unsigned size, bool /*copy*/) { return enter({text, size}); }
  bool StartObject() { return open(false); }
  bool StartArray() { return open(true); }
  bool EndObject(unsigned /*members*/) { return close(); }
  bool EndArray(unsigned /*items*/) { return close(); }

 protected:
  virtual Result<void> on_value(std::string_view text) = 0;
  virtual Result<void> on_record_end(const Record& /*record*/) { return {}; }

  const std::string& path() const { return path_; }
  /// How many arrays lie around the value at hand, rows apart.
  std::size_t lists() const { return levels_.empty() ? 0 : levels_.back().lists; }
  std::uint64_t line() const { return line_; }
  std::uint64_t cells_ = 0;

 private:
  struct Level {
    bool is_array = false;
    std::optional<Record> record;
    /// How much of the path leads to it.
    std::size_t prefix = 0;
    std::size_t lists = 0;
    std::size_t items = 0;
  };

  Error fault(std::string_view why) const {
    return invalid(fmt::format("line {}: bad JSON: {}", line_, why));
  }
  bool goes_on(const Result<void>& done) {
    if (!done && !error_) error_ = done.error();
    unbroken_size_ = 0;
    return !error_;
  }

  /// Markdown's lines of backticks, around the documents.
  void skip_fences() {
    for (bool in_fence = false;; Take()) {
      const char c = Peek();
      const bool line_end = c == '\n' || c == '\r';
      in_fence = c == '`' || (in_fence && (is_letter(c) || is_digit(c) || c == ' '));
      if (!in_fence && !line_end && c != ' ' && c != '\t') return;
    }
  }

  bool refill() {
    if (unbroken_size_ > TextWindow::max_size) goes_on(fault("a value is longer than 16 MiB"));
    if (error_) return false;
    if (auto filled = window_.fill(1); !filled) return goes_on(filled);
    rest_ = window_.text();
    window_.consume(rest_.size());
    unbroken_size_ += rest_.size();
    return !rest_.empty();
  }

  bool enter(std::string_view key) {
    constexpr std::size_t longest_key = 1024;
    path_.resize(levels_.back().prefix);
    // MongoDB wraps its values: {"id": {"$numberLong": "1"}}.
    if (key.starts_with("$number") || key == "$date" || key == "$oid" || key == "$uuid")
      return true;
    if (!path_.empty()) path_ += '.';
    path_ += key.substr(0, longest_key);
    return true;
  }

  /// Numbers the cells of a row. True inside any array.
  bool next_item() {
    if (levels_.empty() || !levels_.back().is_array) return false;
    if (levels_.back().record) enter(std::to_string(++levels_.back().items));
    return true;
  }

  bool scalar(std::string_view text) {
    next_item();
    return !error_ && goes_on(on_value(text));
  }

  bool open(bool is_array) {
    if (levels_.size() == 200) return goes_on(fault("it is nested too deeply"));
    const bool is_record = next_item() || (levels_.empty() && !is_array);
    Level level{.is_array = is_array, .prefix = path_.size(), .lists = lists()};
    if (is_record) level.record = {line_, cells_};
    if (is_array && !is_record) ++level.lists;
    levels_.push_back(level);
    return goes_on({});
  }

  bool close() {
    const Level level = levels_.back();
    path_.resize(level.prefix);
    const bool fine = !level.record || goes_on(on_record_end(*level.record));
    levels_.pop_back();
    return fine;
  }

  TextWindow& window_;
  std::string_view rest_;
  std::size_t unbroken_size_ = 0;
  char previous_ = 0;
  std::uint64_t line_ = 1;
  std::string path_;
  std::vector<Level> levels_;
  std::optional<Error> error_;
};

}  // namespace firn::input
