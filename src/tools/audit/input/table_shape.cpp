#include "tools/audit/input/table_shape.hpp"

#include <algorithm>
#include <map>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "tools/audit/input/column_choice.hpp"
#include "tools/audit/input/text_window.hpp"

namespace firn::audit {
namespace {

constexpr std::size_t sampled_rows = 500;
/// Titles and the header lie within this many rows of the top.
constexpr std::size_t top_rows = 40;

using Rows = std::vector<Row>;

class ShapeFinder {
 public:
  ShapeFinder(std::string_view sample, bool ended, const ColumnQuery& query)
      : sample_(sample), ended_(ended), query_(query) {}

  Result<TableShape> find() {
    const char* const origin = sample_.data();
    const Rows lines = split_sample({});
    if (!lines.empty() && is_vertical(lines.front().text)) {
      return invalid("it has a line for each field; export it without psql's \\x or mysql's \\G");
    }

    TableShape shape{.dialect = find_dialect(lines)};
    Rows rows = split_sample(shape.dialect);
    std::erase_if(rows, [](const Row& row) { return is_decoration(row.text); });
    const char* body = sample_.data();
    if (rows.empty()) return with_header_up_to(body, origin, shape);

    std::vector<ColumnSample> columns;
    const std::size_t first_data = find_first_data(rows);
    if (const auto header = find_header(rows, first_data)) {
      const Row& row = rows[*header];
      for (const auto cell : row.cells) columns.push_back({.name = std::string(unwrap(cell))});
      body = row.text.data() + row.size;
      rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(*header) + 1);
    }
    if (columns.empty()) columns.resize(std::max<std::size_t>(commonest_width(rows).first, 1));
    for (const Row& row : rows) {
      for (std::size_t i = 0; i < std::min(columns.size(), row.cells.size()); ++i) {
        columns[i].add(unwrap(row.cells[i]), query_);
      }
    }

    const auto column = FIRN_TRY(choose_column(columns, query_));
    shape.width = columns.size();
    shape.column = column;
    shape.heading = columns[column].name;
    return with_header_up_to(body, origin, shape);
  }

 private:
  static bool is_vertical(std::string_view line) {
    return line.starts_with("-[ RECORD") || line.find("*** 1. row ***") != std::string_view::npos;
  }

  static TableShape with_header_up_to(const char* body, const char* origin, TableShape shape) {
    shape.header_size = static_cast<std::size_t>(body - origin);
    shape.header_lines = count_line_ends({origin, shape.header_size});
    return shape;
  }

  /// The width that most rows have, and how many have it. A tie goes to the wider.
  static std::pair<std::size_t, std::size_t> commonest_width(const Rows& rows) {
    std::map<std::size_t, std::size_t> counts;
    for (const Row& row : rows) ++counts[row.cells.size()];
    std::pair<std::size_t, std::size_t> best;
    for (const auto& [width, count] : counts) {
      if (count >= best.second) best = {width, count};
    }
    return best;
  }

  /// Leaves out blank rows.
  Rows split_sample(const Dialect& dialect) const {
    Rows rows;
    Row row;
    for (std::string_view rest = sample_; !rest.empty() && rows.size() < sampled_rows;) {
      // A row that the sample cuts short is better than none.
      if (!split_row(rest, ended_ || rows.size() < 2, dialect, row)) break;
      if (!row.blank()) rows.push_back(row);
      rest.remove_prefix(row.size);
    }
    return rows;
  }

  Dialect find_dialect(const Rows& lines) {
    if (lines.empty()) return {};
    const Row& first = lines.front();
    const std::string_view hint = first.text.starts_with('"') ? first.text.substr(1) : first.text;
    if (hint.size() > 4 && to_lower(hint.substr(0, 4)) == "sep=") {
      sample_.remove_prefix(static_cast<std::size_t>(first.text.data() - sample_.data()) +
                            first.size);
      return {.delimiter = hint[4]};
    }

    Dialect best;
    std::size_t best_score = 0;
    for (const char delimiter : {'\t', ';', '|', ','}) {
      // Only rows that hold a value vote, along with the header, so that titles do not.
      Rows rows = split_sample({.delimiter = delimiter});
      std::erase_if(rows, [&](const Row& row) {
        return row.cells.size() < 2 || (best_look(row) < Look::possible && !has_heading(row));
      });
      if (const std::size_t score = commonest_width(rows).second; score > best_score) {
        best = {.delimiter = delimiter};
        best_score = score;
      }
    }
    // "1,0501E+18" is one value, and "1,234" may be two.
    const auto whole_values = std::ranges::count_if(lines, [&](const Row& line) {
      const bool divisible = line.text.find(best.delimiter) != std::string_view::npos;
      return best_look(line) >= (divisible ? Look::typical : Look::possible);
    });
    if (static_cast<std::size_t>(whole_values) >= best_score) best = {};

    if (best.delimiter == '\n' || best.delimiter == '|') {
      if (auto drawing = find_drawing(lines)) return {.drawing = std::move(drawing)};
    }
    return best;
  }

  /// A rule without joints may be no more than a title's underline, and says nothing.
  static std::optional<Drawing> find_drawing(const Rows& lines) {
    for (std::size_t i = 0; i < std::min(lines.size(), top_rows); ++i) {
      auto drawing = Drawing::from_rule(lines[i].text);
      if (drawing && (drawing->boxed || !drawing->cuts.empty())) return drawing;
    }
    return std::nullopt;
  }

  Look best_look(const Row& row) const {
    Look best = Look::text;
    for (const auto cell : row.cells) best = std::max(best, query_.look(unwrap(cell)));
    return best;
  }

  bool has_heading(const Row& row) const {
    return std::ranges::any_of(row.cells, [&](std::string_view cell) {
      const std::string heading = to_lower(unwrap(cell));
      return query_.naming(heading) != Naming::other ||
             (!query_.column.empty() && heading == to_lower(query_.column));
    });
  }

  std::size_t find_first_data(const Rows& rows) const {
    const std::size_t top = std::min(rows.size(), top_rows);
    std::size_t first = top;
    bool below_heading = false;
    for (std::size_t i = 0; i < top; ++i) {
      const Look look = best_look(rows[i]);
      if (look == Look::text) {
        if (below_heading || !has_heading(rows[i])) continue;
        // Small numbers above a header belong to a title ("Rows,250"), unless they are a list.
        if (first < i && (rows[i].cells.size() == 1 || i - first > 5)) break;
        first = top;
        below_heading = true;
      } else {
        first = std::min(first, i);
        if (look != Look::possible || below_heading) break;
      }
    }
    return first;
  }

  /// Above the data: the fullest row with a fitting heading, or else the fullest row of words.
  std::optional<std::size_t> find_header(const Rows& rows, std::size_t first_data) const {
    std::optional<std::size_t> header;
    std::pair<bool, std::ptrdiff_t> best;
    const std::size_t width = first_data < rows.size() ? rows[first_data].cells.size() : 0;
    for (std::size_t i = 0; i < first_data; ++i) {
      const Row& row = rows[i];
      const auto words =
          std::ranges::count_if(row.cells, [](auto cell) { return !is_null(unwrap(cell)); });
      const std::pair rank(has_heading(row) && row.cells.size() * 2 > width, words);
      // Rows that come after the header are named as bad, so in doubt it is the earlier row.
      if (words == 0 || rank < best || (rank == best && !rank.first)) continue;
      header = i;
      best = rank;
    }
    const bool lone_words = first_data == rows.size() && !best.first && best.second == 1;
    return lone_words ? std::nullopt : header;
  }

  std::string_view sample_;
  bool ended_;
  const ColumnQuery& query_;
};

}  // namespace

Result<TableShape> find_table_shape(std::string_view sample, bool ended, const ColumnQuery& query) {
  return ShapeFinder(sample, ended, query).find();
}

}  // namespace firn::audit
