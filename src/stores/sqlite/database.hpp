#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <firn/store.hpp>

struct sqlite3;

namespace firn::sqlite {

/// A SQLite file, open for one operation. It takes no locks: the caller holds a LockedFile.
class Database {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  /// `name` is the store's path as messages give it.
  explicit Database(std::string name) : name_(std::move(name)) {}
  /// Rolls back what has not been committed.
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  enum class Mode { read, write };
  Result<void> open(const std::string& path, Mode mode);
  /// Runs statements that give no rows.
  Result<void> execute(const char* sql);
  Result<Rows> query(const char* sql, std::initializer_list<std::string_view> parameters = {});
  /// The first column of the first row.
  Result<std::string> value(const char* sql);
  /// How many rows the last statement changed.
  int changes() const;

 private:
  Error failure(int code) const;

  std::string name_;
  sqlite3* handle_ = nullptr;
};

}  // namespace firn::sqlite
