#include "stores/sqlite/locked_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "stores/sqlite/errors.hpp"

namespace firn::sqlite {
namespace {

// From SQLite's file format.
constexpr off_t first_lock_byte = off_t{1} << 30;
constexpr off_t lock_bytes = 512;
constexpr off_t read_version_offset = 19;
constexpr char read_version_of_wal = 2;

Error failed_call(std::string_view path, std::string_view verb) {
  const int cause = errno;
  return unusable(path, fmt::format("cannot be {}: {}", verb, describe_errno(cause)));
}

// In a program that has closed stderr, say, its next message would otherwise overwrite the store.
Descriptor open_above_standard_streams(const std::string& path, int access) {
  Descriptor file(::open(path.c_str(), access | O_CLOEXEC));
  if (!file || file.get() > STDERR_FILENO) return file;
  return Descriptor(::fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

}  // namespace

Result<void> LockedFile::lock(Deadline deadline) {
  file_ = open_above_standard_streams(path_, O_RDWR);
  writable_ = static_cast<bool>(file_);
  // Whoever may only read can still look at the records.
  if (!writable_) file_ = open_above_standard_streams(path_, O_RDONLY);
  if (!file_) return failed_call(path_, "opened");

  flock range{.l_type = static_cast<short>(writable_ ? F_WRLCK : F_RDLCK),
              .l_whence = SEEK_SET,
              .l_start = first_lock_byte,
              .l_len = lock_bytes};
  // The pauses stay short, or a waiter would starve among many quick writers.
  for (int attempt = 1; ::fcntl(file_.get(), F_OFD_SETLK, &range) != 0; ++attempt) {
    if (errno != EAGAIN && errno != EACCES) return failed_call(path_, "locked");
    if (Deadline::clock::now() >= deadline) return busy(path_, "stayed locked by another process");
    std::this_thread::sleep_for(std::chrono::microseconds(250) * std::min(attempt, 12));
  }
  FIRN_TRY(check_still_in_place());
  return check_one_journal();
}

// A journal lies beside the name by which the file was opened. One that a killed process leaves
// where the others do not look would undo their commits when that process returns (I1).
Result<void> LockedFile::check_one_journal() const {
  struct statx status{};
  if (::statx(file_.get(), "", AT_EMPTY_PATH, STATX_NLINK, &status) != 0) {
    return failed_call(path_, "examined");
  }
  if ((status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    return unusable(path_,
                    "is mounted by itself, so after a crash its journal could undo the writes of "
                    "others: mount the directory that holds it instead");
  }
  if (status.stx_nlink > 1) {
    return unusable(path_,
                    "has several hard links, so after a crash its journal could undo the writes "
                    "of others: remove the other links, or make them symbolic");
  }
  char read_version = 0;
  if (::pread(file_.get(), &read_version, 1, read_version_offset) == 1 &&
      read_version == read_version_of_wal) {
    return unusable(path_,
                    "has been switched to a write-ahead log: switch it back with sqlite3 and "
                    "`PRAGMA journal_mode = DELETE`");
  }
  return {};
}

Result<void> LockedFile::check_still_in_place() const {
  struct stat locked{};
  struct stat named{};
  if (::fstat(file_.get(), &locked) == 0 && ::stat(path_.c_str(), &named) == 0 &&
      locked.st_dev == named.st_dev && locked.st_ino == named.st_ino) {
    return {};
  }
  return busy(path_, "was replaced or removed while it was in use");
}

Result<std::uint64_t> LockedFile::size() const {
  struct stat status{};
  if (::fstat(file_.get(), &status) != 0) return failed_call(path_, "examined");
  return static_cast<std::uint64_t>(status.st_size);
}

}  // namespace firn::sqlite
