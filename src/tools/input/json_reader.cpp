#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/input/formats.hpp"

namespace firn::input {
namespace {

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
    while (reader.Parse<flags>(*this, *this) && !error_) {
    }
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
    if (key.starts_with("$number") || key == "$date") return true;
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

class JsonSampler final : public JsonWalker {
 public:
  JsonSampler(TextWindow& window, const ColumnQuery& query) : JsonWalker(window), query_(query) {}

  std::vector<Column> columns;
  /// lists() for each column.
  std::vector<std::size_t> depths;

 private:
  Result<void> on_value(std::string_view text) override {
    constexpr std::size_t most_columns = 1000;
    auto column = std::ranges::find(columns, path(), &Column::name);
    if (column == columns.end()) {
      if (columns.size() == most_columns) return {};
      column = columns.insert(column, {.name = path()});
      depths.push_back(lists());
    }
    column->look = std::max(column->look, query_.look(unwrap(text)));
    return {};
  }

  const ColumnQuery& query_;
};

struct JsonColumn {
  std::string path;
  /// The lists() of its values, and of its keys if it has any.
  std::size_t lists = 0;
  std::optional<std::string> key_path;
};

class JsonColumnReader final : public JsonWalker {
 public:
  JsonColumnReader(TextWindow& window, const ColumnQuery& query, JsonColumn column, CellSink& sink)
      : JsonWalker(window),
        query_(query),
        column_(std::move(column)),
        ending_("." + std::string(last_key(column_.path))),
        sink_(sink) {}

 private:
  /// Whether the column lies at or under the path at hand.
  bool leads_to_column() const {
    return path().empty() || column_.path == path() ||
           (column_.path.starts_with(path()) && column_.path[path().size()] == '.');
  }

  Result<void> on_value(std::string_view raw) override {
    const std::string_view text = unwrap(raw);
    if (query_.pasted) {
      const bool wanted =
          path().empty() || query_.naming(to_lower(last_key(path()))) == Naming::usual;
      return wanted && !is_null(text) ? sink_.take({Cell::Kind::value, text, line()})
                                      : Result<void>();
    }
    if (path() == column_.key_path && raw != "null") key_ = raw;
    if (query_.column.empty() && lists() != column_.lists && path() != column_.path &&
        path().ends_with(ending_)) {
      return invalid(fmt::format("line {}: both {} and {} could hold the {}; choose with --column",
                                 line(), quote(column_.path), quote(path()), query_.contents));
    }
    if (!leads_to_column()) return {};

    ++cells_;
    if (is_null(text)) return sink_.take({Cell::Kind::missing, text, line()});
    if (path() != column_.path) {
      return sink_.take(
          {Cell::Kind::malformed, text, line(), {}, "stands where other rows have an object"});
    }
    if (!column_.key_path) return sink_.take({Cell::Kind::value, text, line()});
    // The key may come later in the record.
    if (waiting_)
      return sink_.take({Cell::Kind::malformed, text, line(), {}, "has no key of its own"});
    waiting_ = {std::string(text), line()};
    return {};
  }

  Result<void> on_record_end(const Record& record) override {
    if (query_.pasted || !leads_to_column()) return {};
    const std::string key = std::exchange(key_, {});
    if (const auto cell = std::exchange(waiting_, std::nullopt)) {
      return sink_.take({Cell::Kind::value, cell->first, cell->second, key});
    }
    if (cells_ > record.cells_before) return {};
    ++cells_;
    return sink_.take({Cell::Kind::missing, {}, record.line});
  }

  const ColumnQuery& query_;
  JsonColumn column_;
  std::string ending_;
  CellSink& sink_;
  std::string key_;
  std::optional<std::pair<std::string, std::uint64_t>> waiting_;
};

Result<JsonColumn> choose_json_column(std::string_view sample, const ColumnQuery& query) {
  TextWindow window(bytes_from_memory(sample));
  JsonSampler sampler(window, query);
  // A fault is where the sample was cut, or the real reading finds it again.
  static_cast<void>(sampler.walk());
  if (sampler.columns.empty()) return JsonColumn{.path = query.column};

  const auto [index, key] = FIRN_TRY(choose_columns(sampler.columns, query));
  JsonColumn column{sampler.columns[index].name, sampler.depths[index]};
  if (key) column.key_path = sampler.columns[*key].name;
  if (!key || sampler.depths[*key] == column.lists) return column;
  return invalid(fmt::format("{} and {} are not members of one record", quote(column.path),
                             quote(*column.key_path)));
}

}  // namespace

Result<Reading> read_json(TextWindow& window, const ColumnQuery& query, CellSink& sink) {
  JsonColumn column;
  if (!query.pasted) column = FIRN_TRY(choose_json_column(window.text(), query));
  Reading reading{.format = "JSON", .column = column.path};
  FIRN_TRY(JsonColumnReader(window, query, std::move(column), sink).walk());
  return reading;
}

}  // namespace firn::input
