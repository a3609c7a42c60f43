#pragma once

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace firn::test {

/// The fenced blocks in `language` under a second-level heading of a page in docs/.
inline std::vector<std::string> blocks_of(const std::string& page, const std::string& heading,
                                          const std::string& language = "sh") {
  std::vector<std::string> blocks;
  bool in_section = false;
  bool in_block = false;
  for (const std::string& line : lines_of(read_file(source_path("docs/" + page)))) {
    if (line.starts_with("## ")) in_section = line == "## " + heading;
    if (line == "```") in_block = false;
    if (in_block) blocks.back() += line + '\n';
    if (in_section && line == "```" + language) {
      in_block = true;
      blocks.emplace_back();
    }
  }
  return blocks;
}

/// Runs shell lines, with the built `firn`, and gives their output. Throws if any of them fails.
inline std::string run_script(const std::string& script, Environment environment) {
  const char* path = std::getenv("PATH");
  environment["PATH"] = std::filesystem::path(firn_path()).parent_path().string() + ":" +
                        (path != nullptr ? path : "/usr/bin");
  const Outcome outcome = Process({"bash", "-euo", "pipefail", "-c", script}, environment).wait();
  if (outcome.status != 0)
    throw std::runtime_error(script + "failed: " + outcome.out + outcome.err);
  return outcome.out;
}

}  // namespace firn::test
