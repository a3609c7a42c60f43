#include "stores/sqlite/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <memory>

#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "stores/sqlite/errors.hpp"

namespace firn::sqlite {

Database::~Database() { sqlite3_close_v2(handle_); }

Result<void> Database::open(const std::string& path, Mode mode) {
  const int flags =
      SQLITE_OPEN_NOMUTEX | (mode == Mode::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
  const int code = sqlite3_open_v2(path.c_str(), &handle_, flags, "unix-none");
  if (code != SQLITE_OK) return failure(code);
  return {};
}

Result<void> Database::execute(const char* sql) {
  const int code = sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr);
  if (code != SQLITE_OK) return failure(code);
  return {};
}

Result<Database::Rows> Database::query(const char* sql,
                                       std::initializer_list<std::string_view> parameters) {
  sqlite3_stmt* prepared = nullptr;
  int code = sqlite3_prepare_v2(handle_, sql, -1, &prepared, nullptr);
  if (code != SQLITE_OK) return failure(code);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  int index = 0;
  for (std::string_view parameter : parameters) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
    code = sqlite3_bind_text64(prepared, ++index, parameter.data(), parameter.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
    if (code != SQLITE_OK) return failure(code);
  }

  Rows rows;
  while ((code = sqlite3_step(prepared)) == SQLITE_ROW) {
    std::vector<std::string>& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      const unsigned char* text = sqlite3_column_text(prepared, column);
      row.emplace_back(text, text + sqlite3_column_bytes(prepared, column));
    }
  }
  if (code != SQLITE_DONE) return failure(code);
  return rows;
}

Result<std::string> Database::value(const char* sql) {
  auto rows = FIRN_TRY(query(sql));
  return std::move(rows.at(0).at(0));
}

int Database::changes() const { return sqlite3_changes(handle_); }

Error Database::failure(int code) const {
  const std::string_view said = sqlite3_errmsg(handle_);
  switch (code & 0xff) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
      return damaged(name_, said);
    case SQLITE_FULL:
      return unusable(name_, "cannot be written: the disk is full");
    case SQLITE_READONLY:
    case SQLITE_PERM:
      return unusable(name_, "is read-only: firn must be able to write the file and its directory");
    default:
      const int cause = sqlite3_system_errno(handle_);
      return unusable(name_, fmt::format("cannot be used: {}{}", printable(said),
                                         cause == 0 ? "" : " (" + describe_errno(cause) + ")"));
  }
}

}  // namespace firn::sqlite
