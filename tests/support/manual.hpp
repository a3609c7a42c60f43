// Reads and runs the fenced blocks of the manual, so that tests follow it to the letter.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace firn::test {

struct FencedBlock {
  /// The second-level heading that it stands under.
  std::string heading;
  std::string language;
  std::string text;
};

/// `page` is a file in docs/.
inline std::vector<FencedBlock> fenced_blocks(const std::string& page) {
  std::vector<FencedBlock> blocks;
  std::string heading;
  bool in_block = false;
  for (const std::string& line : lines_of(read_file(source_path("docs/" + page)))) {
    if (line.starts_with("```")) {
      if (!std::exchange(in_block, !in_block)) blocks.push_back({heading, line.substr(3), {}});
    } else if (in_block) {
      blocks.back().text += line + '\n';
    } else if (line.starts_with("## ")) {
      heading = line.substr(3);
    }
  }
  return blocks;
}

inline std::vector<std::string> blocks_of(const std::string& page, const std::string& heading,
                                          const std::string& language = "sh") {
  std::vector<std::string> texts;
  for (const FencedBlock& block : fenced_blocks(page)) {
    if (block.heading == heading && block.language == language) texts.push_back(block.text);
  }
  return texts;
}

/// The first block that holds `words`.
inline std::string manual_block(const std::string& page, const std::string& words) {
  for (const FencedBlock& block : fenced_blocks(page)) {
    if (block.text.find(words) != std::string::npos) return block.text;
  }
  throw std::runtime_error(page + " has no block with " + words);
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
