#include "stores/sqlite/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <memory>
#include <thread>

#include "lib/platform/system.hpp"
#include "lib/text/strings.hpp"

namespace firn::sqlite {

Error unusable(std::string_view path, std::string_view why) {
  return {ErrorCode::store_unavailable, fmt::format("the store {} {}", printable(path), why)};
}

Error damaged(std::string_view path, std::string_view why) {
  return unusable(path, fmt::format("is damaged ({}), and firn will not replace it: restore it or "
                                    "move it away, then run `firn workers fence`",
                                    printable(why)));
}

Database::Database(std::string name, Deadline deadline)
    : name_(std::move(name)), deadline_(deadline) {}

Database::~Database() { sqlite3_close_v2(handle_); }

Result<void> Database::open(const std::string& path, bool create) {
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int code = sqlite3_open_v2(path.c_str(), &handle_, flags, nullptr);
  if (code != SQLITE_OK) return failure(code);
  sqlite3_busy_handler(handle_, wait_for_lock, this);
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

int Database::changes() const { return sqlite3_changes(handle_); }

// SQLite's own handler backs off to 100 ms, which starves a waiter among many quick writers.
int Database::wait_for_lock(void* self, int attempts) {
  if (Deadline::clock::now() >= static_cast<Database*>(self)->deadline_) return 0;
  std::this_thread::sleep_for(std::chrono::microseconds(250) * std::min(attempts + 1, 12));
  return 1;
}

Error Database::failure(int code) const {
  const std::string_view said = sqlite3_errmsg(handle_);
  switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
      return unusable(name_, "stayed locked by another process")
          .with_retry_after(std::chrono::seconds(1));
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
