#include "input/rows.hpp"

#include <algorithm>

#include "input/column_reader.hpp"
#include "input/text_window.hpp"
#include "lib/text/strings.hpp"

namespace firn::input {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::size_t find_cell_end(std::string_view text, std::size_t at, char delimiter) {
  const char* next = text.data() + at;
  const char* const end = text.data() + text.size();
  while (next != end && *next != delimiter && *next != '\n' && *next != '\r') ++next;
  return static_cast<std::size_t>(next - text.data());
}

std::size_t character_size(std::string_view text, std::size_t at) {
  std::size_t size = 1;
  while (at + size < text.size() && (text[at + size] & 0xc0) == 0x80) ++size;
  return size;
}

bool starts_with_stroke(std::string_view text) {
  return text.starts_with('-') || text.starts_with("─") || text.starts_with("═");
}

bool is_box_drawing(std::string_view character) {
  return character.starts_with("\xe2\x94") || character.starts_with("\xe2\x95");
}

/// Ends the row at `end`; false if its line ending has not wholly arrived.
bool finish_row(std::string_view text, std::size_t end, bool ended, Row& row) {
  const std::string_view rest = text.substr(end);
  if (!ended && (rest.empty() || rest == "\r")) return false;
  row.text = text.substr(0, end);
  row.size = end + (rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
  return true;
}

enum class Escape { doubling, backslash };

/// The end of the quoted cell that opens at `open`. `nowhere` if it cannot be read that way, as in
/// exports that quote nothing; the text's size if the cell may go on.
std::size_t find_quoted_end(std::string_view text, std::size_t open, bool ended, char delimiter,
                            Escape escape) {
  for (std::size_t mark = text.find('"', open + 1); mark != nowhere;) {
    const bool escaped = escape == Escape::backslash && text[mark - 1] == '\\';
    std::size_t after = mark + 1;
    if (after < text.size() && text[after] == '"') {
      if (escaped && find_cell_end(text, after + 1, delimiter) == after + 1) return after + 1;
      mark = text.find('"', after + 1);
      continue;
    }
    while (after < text.size() && text[after] == ' ') ++after;
    if (after == text.size() || text[after] == delimiter || is_line_end(text[after])) return after;
    if (!escaped) return nowhere;
    mark = text.find('"', after);
  }
  return ended || text.size() >= TextWindow::max_size ? nowhere : text.size();
}

bool split_delimited(std::string_view text, bool ended, char delimiter, Row& row) {
  for (std::size_t start = 0;;) {
    std::size_t first = start;
    while (first < text.size() && text[first] == ' ') ++first;

    std::size_t end = nowhere;
    if (first < text.size() && text[first] == '"') {
      // The standard way comes first: JSON in a cell has backslashes that escape nothing here.
      end = find_quoted_end(text, first, ended, delimiter, Escape::doubling);
      if (end == nowhere) end = find_quoted_end(text, first, ended, delimiter, Escape::backslash);
    }
    if (end == nowhere) {
      end = find_cell_end(text, start, delimiter);
      row.cells.push_back(text.substr(start, end - start));
    } else {
      const std::string_view quoted = text.substr(first + 1, end - first - 1);
      row.cells.push_back(quoted.substr(0, quoted.rfind('"')));
      row.lines += count_line_ends(quoted);
    }
    if (end == text.size() || is_line_end(text[end])) return finish_row(text, end, ended, row);
    start = end + 1;
  }
}

/// The cells, if the line has its bars where the rule says. That tells them from bars in a cell.
std::vector<std::string_view> cut_at_rule(std::string_view line, const Drawing& drawing) {
  std::vector<std::string_view> cells;
  std::size_t start = 0;
  std::size_t at = 0;
  std::size_t column = drawing.boxed ? 1 : 0;
  for (const std::size_t cut : drawing.cuts) {
    for (; column < cut && at < line.size(); ++column) at += character_size(line, at);
    if (at < start || (at < line.size() && !line.substr(at).starts_with(drawing.bar))) return {};
    cells.push_back(line.substr(start, at - start));
    if (at == line.size()) return cells;
    start = at + drawing.bar.size();
  }
  cells.push_back(line.substr(start));
  return cells;
}

bool split_drawn(std::string_view text, bool ended, const Drawing& drawing, Row& row) {
  const std::string_view bar = drawing.bar;
  std::size_t end = find_cell_end(text, 0, '\n');
  if (!finish_row(text, end, ended, row)) return false;
  const bool boxed = drawing.boxed && trim(row.text).starts_with(bar);
  // mysql prints a line break in a cell as it is, so the row goes on to its closing bar.
  for (std::size_t start = 0; boxed && !trim(row.text.substr(start)).ends_with(bar) &&
                              !text.substr(row.size).starts_with(bar) && end < text.size();) {
    start = row.size;
    end = find_cell_end(text, start, '\n');
    if (!finish_row(text, end, ended, row)) return false;
    ++row.lines;
  }

  std::string_view line = row.text;
  if (boxed) {
    line = trim(line).substr(bar.size());
    if (line.ends_with(bar)) line.remove_suffix(bar.size());
  }
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t stop = std::min(line.find(bar, start), line.size());
    if (bar != " " || stop > start) row.cells.push_back(line.substr(start, stop - start));
    start = stop + bar.size();
  }
  if (bar == " " || row.cells.size() > drawing.cuts.size() + 1) {
    if (auto cells = cut_at_rule(line, drawing); !cells.empty()) row.cells = std::move(cells);
  }
  return true;
}

bool is_rule(std::string_view line) {
  std::size_t strokes = 0;
  for (std::size_t at = 0; at < line.size();) {
    const std::string_view character = line.substr(at, character_size(line, at));
    if (starts_with_stroke(character)) {
      ++strokes;
    } else if (character.find_first_of("+|: ") != 0 && !is_box_drawing(character)) {
      return false;
    }
    at += character.size();
  }
  return strokes >= 2;
}

bool is_footer(std::string_view line) {
  if (line.starts_with("Time: ") || line.starts_with("Empty set")) return true;
  // psql translates the word in "(3 rows)".
  const bool bracketed = line.starts_with('(') && line.ends_with(')');
  if (bracketed) line.remove_prefix(1);
  const std::size_t digits = line.find_first_not_of("0123456789");
  if (digits == 0 || digits > 12) return false;
  line.remove_prefix(digits);
  return bracketed ? line.starts_with(' ')
                   : line.starts_with(" rows in set") || line.starts_with(" row in set") ||
                         line.starts_with(" rows selected");
}

}  // namespace

std::optional<Drawing> Drawing::from_rule(std::string_view line) {
  if (!is_rule(line)) return std::nullopt;
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  // A box may be indented: its rows are measured from their first bar.
  const std::string_view bare = trim(line);
  if (!starts_with_stroke(bare) && !bare.starts_with(':')) line = bare;

  Drawing drawing{.bar = line.find('\xe2') == nowhere ? "|" : "│"};
  const bool spaced = line.find_first_not_of("- ") == nowhere;
  bool after_stroke = false;
  std::size_t column = 0;
  for (std::size_t at = 0; at < line.size(); ++column) {
    const std::string_view character = line.substr(at, character_size(line, at));
    const bool stroke = starts_with_stroke(character);
    const bool joint =
        spaced ? !stroke && after_stroke : !stroke && character != " " && character != ":";
    at += character.size();
    if (joint && column == 0) {
      drawing.boxed = true;
    } else if (joint && at < line.size()) {
      drawing.cuts.push_back(column);
    }
    after_stroke = stroke;
  }
  if (spaced && !drawing.cuts.empty()) drawing.bar = " ";
  return drawing;
}

bool Row::blank() const {
  return std::ranges::all_of(cells, [](std::string_view cell) { return unwrap(cell).empty(); });
}

bool split_row(std::string_view text, bool ended, const Dialect& dialect, Row& row) {
  row.cells.clear();
  row.lines = 1;
  return dialect.drawing ? split_drawn(text, ended, *dialect.drawing, row)
                         : split_delimited(text, ended, dialect.delimiter, row);
}

bool is_fence(std::string_view line) {
  line = trim(line);
  return line.starts_with("```") && std::ranges::all_of(line, [](char c) {
           return c == '`' || c == ' ' || is_letter(c) || is_digit(c);
         });
}

bool is_decoration(std::string_view line) {
  line = trim(line);
  return is_rule(line) || is_footer(line) || is_fence(line);
}

}  // namespace firn::input
