// For stores that list a directory D as the keys between "D/" and D + after_slash.
#pragma once

#include <string_view>
#include <vector>

#include <firn/store.hpp>

namespace firn {

inline constexpr char after_slash = '/' + 1;

/// Leaves out the records of deeper directories.
inline std::vector<Record> directly_in(std::string_view directory, std::vector<Record> range) {
  std::erase_if(range, [&](const Record& record) {
    return !record.key.starts_with(directory) || record.key.rfind('/') != directory.size();
  });
  return range;
}

}  // namespace firn
