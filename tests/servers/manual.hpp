#pragma once

#include <stdexcept>
#include <string>

#include "support/files.hpp"

namespace firn::test {

/// The fenced block of a page that first holds `words`.
inline std::string manual_block(const std::string& page, const std::string& words) {
  const std::string text = read_file(source_path(page));
  for (std::size_t fence = text.find("\n```"); fence != std::string::npos;) {
    const std::size_t start = text.find('\n', fence + 1) + 1;
    const std::size_t end = text.find("\n```", start);
    if (end == std::string::npos) break;
    std::string block = text.substr(start, end + 1 - start);
    if (block.find(words) != std::string::npos) return block;
    fence = text.find("\n```", end + 1);
  }
  throw std::runtime_error(page + " has no block with " + words);
}

}  // namespace firn::test
