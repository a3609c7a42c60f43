// Reads one column of an export: a value a line, CSV and its relatives, a table that a database's
// shell drew, or JSON. The format and the column are worked out from the start of the input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "lib/text/text_reader.hpp"

namespace firn::audit {

/// How much a cell looks like a value of the column that is sought.
enum class Look {
  text,
  damaged,   ///< Meant as a value, so its row is no title or header.
  possible,  ///< A value, though other columns may hold the like: a small number.
  typical,
};

/// How much a heading sounds like that of the column that is sought.
enum class Naming { other, related, usual };

struct ColumnQuery {
  /// A heading, a number from 1 or a dotted JSON path. Empty: the one column that fits.
  std::string column;
  /// What the column holds, for messages: "ids".
  std::string_view contents;
  /// Gets cells as unwrap() gives them.
  std::function<Look(std::string_view cell)> look;
  /// Gets headings in lower case.
  std::function<Naming(std::string_view heading)> naming;
};

/// Hears of every row below the header. Lines count from 1.
class CellSink {
 public:
  struct Taken {
    std::size_t bytes = 0;
    std::uint64_t lines = 0;
  };

  virtual ~CellSink() = default;

  /// False if `cell` is not a value. Unless it is decoration, one of the calls below follows.
  virtual bool take(std::string_view cell, std::uint64_t line) = 0;
  /// A short cut for files of one column: takes plain, whole lines from the front of `text`.
  virtual Taken take_lines(std::string_view /*text*/, std::uint64_t /*line*/) { return {}; }

  virtual void not_a_value(std::string_view cell, std::uint64_t line) = 0;
  /// The row's cell cannot be told from its neighbours.
  virtual void malformed(std::string_view row, std::string_view why, std::uint64_t line) = 0;
  /// The cell is NULL, empty or absent.
  virtual void missing(std::uint64_t line) = 0;
  virtual void blank(std::uint64_t /*line*/) {}
};

/// How an input was understood.
struct Reading {
  std::string format;
  /// The heading, number or path; empty for a bare list.
  std::string column;
  /// How many lines at the top were taken for titles and the header.
  std::uint64_t header_lines = 0;
};

Result<Reading> read_column(ByteSource source, const ColumnQuery& query, CellSink& sink);

/// A cell without the spaces, quotation marks, `="…"` or leading apostrophe that keep it as text.
std::string_view unwrap(std::string_view cell);

/// Whether an unwrapped cell is empty, or a word that exports write for NULL.
bool is_null(std::string_view cell);

}  // namespace firn::audit
