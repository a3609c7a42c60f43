#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "input/formats.hpp"
#include "input/json_walker.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::input {
namespace {

/// Whether a value at `path` is sought without anybody's choosing it: a bare one, or an "id".
bool is_usual_path(std::string_view path, const ColumnQuery& query) {
  return path.empty() || query.naming(to_lower(last_key(path))) == Naming::usual;
}

struct JsonSample {
  std::vector<Column> columns;
  /// lists() for each column.
  std::vector<std::size_t> depths;
};

class JsonSampler final : public JsonWalker {
 public:
  JsonSampler(TextWindow& window, const ColumnQuery& query, JsonSample& sample)
      : JsonWalker(window), query_(query), sample_(sample) {}

 private:
  Result<void> on_value(std::string_view text) override {
    constexpr std::size_t most_columns = 1000;
    auto& [columns, depths] = sample_;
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
  JsonSample& sample_;
};

JsonSample sample_json(std::string_view text, const ColumnQuery& query) {
  TextWindow window(bytes_from_memory(text));
  JsonSample sample;
  // A fault is where the sample was cut, or the real reading finds it again.
  static_cast<void>(JsonSampler(window, query, sample).walk());
  return sample;
}

/// For ColumnQuery::take_all.
class JsonGatherer final : public JsonWalker {
 public:
  JsonGatherer(TextWindow& window, const ColumnQuery& query, CellSink& sink)
      : JsonWalker(window), query_(query), sink_(sink) {}

 private:
  Result<void> on_value(std::string_view raw) override {
    if (!is_usual_path(path(), query_)) return {};
    const std::string_view text = unwrap(raw);
    return sink_.take({is_null(text) ? Cell::Kind::missing : Cell::Kind::value, text, line()});
  }

  const ColumnQuery& query_;
  CellSink& sink_;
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
    if (path() == column_.key_path && raw != "null") key_ = raw;
    if (query_.column.empty() && lists() != column_.lists && path() != column_.path &&
        path().ends_with(ending_)) {
      return invalid(fmt::format("line {}: both {} and {} could hold the {}; choose with --column",
                                 line(), quote(column_.path), quote(path()), query_.contents));
    }
    if (!leads_to_column()) return {};

    ++cells_;
    if (is_null(text)) return sink_.take({Cell::Kind::missing, text, line()});
    // Replies of several routes may follow one another: {"id":"1"} ["2","3"].
    const bool bare = path().empty() && query_.column.empty() && !column_.key_path;
    if (path() != column_.path && !bare) {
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
    if (!leads_to_column()) return {};
    const std::string key = std::exchange(key_, {});
    if (const auto cell = std::exchange(waiting_, std::nullopt)) {
      return sink_.take({Cell::Kind::value, cell->first, cell->second, key});
    }
    if (cells_ > record.cells_before) return {};
    ++cells_;
    if (!column_.path.empty()) return sink_.take({Cell::Kind::missing, {}, record.line});
    return sink_.take(
        {Cell::Kind::malformed, "{...}", record.line, {}, "stands among bare values"});
  }

  const ColumnQuery& query_;
  JsonColumn column_;
  std::string ending_;
  CellSink& sink_;
  std::string key_;
  std::optional<std::pair<std::string, std::uint64_t>> waiting_;
};

Result<JsonColumn> choose_json_column(const JsonSample& sample, const ColumnQuery& query) {
  if (sample.columns.empty()) return JsonColumn{.path = query.column};

  const auto [index, key] = FIRN_TRY(choose_columns(sample.columns, query));
  JsonColumn column{sample.columns[index].name, sample.depths[index]};
  if (key) column.key_path = sample.columns[*key].name;
  if (!key || sample.depths[*key] == column.lists) return column;
  return invalid(fmt::format("{} and {} are not members of one record", quote(column.path),
                             quote(*column.key_path)));
}

}  // namespace

Result<Reading> read_json(TextWindow& window, const ColumnQuery& query, CellSink& sink) {
  const auto can_take_all = [&] {
    return query.take_all && query.column.empty() &&
           std::ranges::any_of(sample_json(window.text().substr(0, sample_size), query).columns,
                               [&](const Column& each) { return is_usual_path(each.name, query); });
  };
  // Where the first line is enough, it is answered before the next has come.
  if (!can_take_all()) FIRN_TRY(window.fill(sample_size));
  if (can_take_all()) {
    FIRN_TRY(JsonGatherer(window, query, sink).walk());
    return Reading{.format = "JSON"};
  }

  JsonColumn column =
      FIRN_TRY(choose_json_column(sample_json(window.text().substr(0, sample_size), query), query));
  Reading reading{.format = "JSON", .column = column.path};
  FIRN_TRY(JsonColumnReader(window, query, std::move(column), sink).walk());
  return reading;
}

std::optional<std::string> json_quoted(std::string_view text) {
  using Utf8 = rapidjson::UTF8<>;
  rapidjson::StringBuffer out;
  rapidjson::Writer<rapidjson::StringBuffer, Utf8, Utf8, rapidjson::CrtAllocator,
                    rapidjson::kWriteValidateEncodingFlag>
      writer(out);
  // The check of a character that is cut short reads as far as it should have gone.
  const std::string padded = std::string(text) + "    ";
  if (!writer.String(padded.data(), static_cast<unsigned>(text.size()))) return std::nullopt;
  return std::string(out.GetString(), out.GetSize());
}

}  // namespace firn::input
