#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

// Without comments at the ends of lines, and without the spaces that a formatter chooses.
std::string bare_code(const std::string& text) {
  std::string code;
  for (const std::string& line : lines_of(text)) code += line.substr(0, line.find(" // "));
  std::erase(code, ' ');
  return code;
}

std::vector<std::string> all_tested_sources() {
  std::vector<std::string> sources;
  for (const char* root : {"clients/java/firn/src/test", "clients/java/firn-native/src/test",
                           "examples/java", "tests/java/frameworks"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(root))) {
      if (entry.is_regular_file()) sources.push_back(bare_code(read_file(entry.path())));
    }
  }
  return sources;
}

std::vector<std::string> snippets_of_the_guide() {
  std::vector<std::string> snippets;
  bool inside = false;
  for (const std::string& line : lines_of(read_file(source_path("docs/java.md")))) {
    if (line.starts_with("```")) {
      inside = line == "```java" || line == "```xml" || line == "```properties";
      if (inside) snippets.emplace_back();
    } else if (inside) {
      snippets.back() += line + '\n';
    }
  }
  return snippets;
}

TEST(Java, EverySnippetOfTheGuideIsOneUnbrokenPieceOfCodeThatTestsRun) {
  const std::vector<std::string> sources = all_tested_sources();
  const std::vector<std::string> snippets = snippets_of_the_guide();
  EXPECT_GT(snippets.size(), 5);
  for (const std::string& snippet : snippets) {
    const std::string code = bare_code(snippet);
    EXPECT_TRUE(std::ranges::any_of(sources, [&](const std::string& source) {
      return source.find(code) != std::string::npos;
    })) << snippet;
    EXPECT_EQ(std::ranges::count(code, '{'), std::ranges::count(code, '}')) << snippet;
  }
}

}  // namespace
}  // namespace firn::test
