#include "stores/sqlite/file_mark.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <filesystem>

#include "lib/platform/system.hpp"
#include "lib/text/strings.hpp"

namespace firn::sqlite {
namespace {

bool lies_in_memory(std::filesystem::path path) {
  struct statfs system{};
  while (::statfs(path.c_str(), &system) != 0 && path.has_relative_path()) {
    path = path.parent_path();
  }
  return system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC;
}

}  // namespace

StoreMark mark_of_file(const std::string& path) {
  StoreMark mark{.in_memory = lies_in_memory(path)};
  struct statx file{};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_BTIME | STATX_CTIME, &file) != 0) {
    return mark;
  }
  mark.lineage =
      fmt::format("{}.{}.{}", file.stx_ino, file.stx_btime.tv_sec, file.stx_btime.tv_nsec);
  // A copy of a whole disk keeps all that. Containers, which share the host's files, mostly have no
  // id. Only a part of it is given away.
  mark.primary = trim(read_text_file("/etc/machine-id", 256).value_or("")).substr(0, 8);
  // Copying another file over it changes nothing else.
  mark.in_place_since = Timestamp(std::chrono::seconds(file.stx_ctime.tv_sec));
  return mark;
}

}  // namespace firn::sqlite
