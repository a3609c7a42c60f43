#pragma once

#include <string>
#include <vector>

#include "lib/text/strings.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace firn::test {

/// The rows of a file in tests/vectors.
inline std::vector<std::vector<std::string>> vectors(const std::string& name) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : lines_of(read_file(source_path("tests/vectors/" + name)))) {
    const auto cells = split(line, '\t');
    if (!line.starts_with('#')) rows.emplace_back(cells.begin(), cells.end());
  }
  return rows;
}

inline const std::string first_key =
    "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
inline const std::string second_key =
    "2b7e151628aed2a6abf7158809cf4f3cef4359d8d580aa4f7f036d6f04fc6a94";

}  // namespace firn::test
