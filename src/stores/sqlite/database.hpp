#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store.hpp>

#include "lib/platform/fork.hpp"

struct sqlite3;

namespace firn::sqlite {

/// A SQLite file, open for one operation. A child that inherited an open connection would inherit
/// false lock state too, so fork() waits while one of these exists.
class Database {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  /// `name` is the store's path as messages give it. Waits for locks until `deadline`.
  Database(std::string name, Deadline deadline);
  /// Rolls back what has not been committed.
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  Result<void> open(const std::string& path, bool create);
  /// Runs statements that give no rows.
  Result<void> execute(const char* sql);
  Result<Rows> query(const char* sql, std::initializer_list<std::string_view> parameters = {});
  /// How many rows the last statement changed.
  int changes() const;

 private:
  static int wait_for_lock(void* self, int attempts);
  Error failure(int code) const;

  ForkBarrier barrier_;
  std::string name_;
  Deadline deadline_;
  sqlite3* handle_ = nullptr;
};

/// A failure of the store at `path` that a person must mend.
Error unusable(std::string_view path, std::string_view why);
/// The same, with the cure for a damaged file.
Error damaged(std::string_view path, std::string_view why);

}  // namespace firn::sqlite
