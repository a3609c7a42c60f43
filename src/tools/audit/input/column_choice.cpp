#include "tools/audit/input/column_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "lib/text/strings.hpp"

namespace firn::audit {
namespace {

using Indexes = std::vector<std::size_t>;

class ColumnChooser {
 public:
  ColumnChooser(const std::vector<ColumnSample>& columns, const ColumnQuery& query)
      : columns_(columns), query_(query), all_(columns.size()) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  Result<std::size_t> by_name() const {
    const std::string_view wanted = trim(query_.column);
    Indexes found = where([&](const auto& column) { return column.name == wanted; });
    if (found.empty()) {
      found = where([&](const auto& column) { return to_lower(column.name) == to_lower(wanted); });
    }
    if (found.empty()) {
      found = where([&](const auto& column) { return answers_to(column.name, wanted); });
    }
    if (found.size() == 1) return found.front();
    if (!found.empty()) {
      return invalid(fmt::format("--column {} fits {}; give the whole name or the number",
                                 quote(wanted), list(found)));
    }
    const auto number = parse_unsigned(wanted);
    if (number && *number >= 1 && *number <= columns_.size()) return *number - 1;
    return invalid(fmt::format("there is no column {}; it has {}", quote(wanted), list(all_)));
  }

  Result<std::size_t> by_contents() const {
    if (columns_.size() == 1) return std::size_t{0};

    const Indexes typical = where(is_typical);
    // The usual name settles it, unless that column only numbers the rows of a likelier one.
    const Indexes usual = where([&](const auto& column) {
      return naming(column.name) == Naming::usual && (is_typical(column) || typical.empty());
    });
    if (usual.size() == 1) return usual.front();

    const Indexes possible = where(is_possible);
    Indexes rivals = where([&](const auto& column) {
      return is_typical(column) || (is_possible(column) && naming(leaf(column)) != Naming::other);
    });
    if (rivals.empty()) rivals = possible;
    if (rivals.size() == 1) return rivals.front();
    if (rivals.empty()) {
      return invalid(fmt::format("no column seems to hold {}; it has {}; choose one with --column",
                                 query_.contents, list(all_)));
    }
    return invalid(fmt::format("more than one column could hold the {}: {}; choose with --column",
                               query_.contents, list(rivals)));
  }

 private:
  static bool is_possible(const ColumnSample& column) { return column.values * 2 > column.cells; }
  static bool is_typical(const ColumnSample& column) {
    return column.typical > 0 && column.typical * 2 >= column.cells;
  }
  static std::string_view leaf(const ColumnSample& column) {
    return std::string_view(column.name).substr(column.name.rfind('.') + 1);
  }
  Naming naming(std::string_view name) const { return query_.naming(to_lower(name)); }

  template <typename Test>
  Indexes where(Test test) const {
    Indexes found;
    std::ranges::copy_if(all_, std::back_inserter(found),
                         [&](std::size_t index) { return test(columns_[index]); });
    return found;
  }

  std::string list(const Indexes& indexes) const {
    constexpr std::size_t most = 20;
    std::vector<std::string> names;
    for (const std::size_t index : indexes) {
      if (names.size() == most) {
        names.push_back(fmt::format("and {} more", indexes.size() - most));
        break;
      }
      const std::string& name = columns_[index].name;
      names.push_back(name.empty() ? fmt::format("column {}", index + 1)
                                   : fmt::format("{} ({})", quote(name), index + 1));
    }
    return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
  }

  const std::vector<ColumnSample>& columns_;
  const ColumnQuery& query_;
  Indexes all_;
};

}  // namespace

void ColumnSample::add(std::string_view cell, const ColumnQuery& query) {
  if (is_null(cell)) return;
  const Look look = query.look(cell);
  ++cells;
  if (look >= Look::possible) ++values;
  if (look == Look::typical) ++typical;
}

bool answers_to(std::string_view heading, std::string_view wanted) {
  return ("." + to_lower(heading)).ends_with("." + to_lower(trim(wanted)));
}

Result<std::size_t> choose_column(const std::vector<ColumnSample>& columns,
                                  const ColumnQuery& query) {
  const ColumnChooser chooser(columns, query);
  return query.column.empty() ? chooser.by_contents() : chooser.by_name();
}

}  // namespace firn::audit
