#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "support/files.hpp"
#include "support/process.hpp"

namespace firn::test {
namespace {

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

std::string all_tested_sources() {
  std::string sources;
  for (const char* root : {"clients/java/firn/src/test", "clients/java/firn-native/src/test",
                           "examples/java", "tests/java/frameworks"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path(root))) {
      if (entry.is_regular_file()) sources += without_spaces(read_file(entry.path()));
    }
  }
  return sources;
}

TEST(Java, EverySnippetOfTheGuideIsCodeThatTestsRun) {
  const std::string sources = all_tested_sources();
  int snippets = 0;
  bool inside = false;
  for (const std::string& line : lines_of(read_file(source_path("docs/java.md")))) {
    if (line.starts_with("```")) {
      inside = line == "```java" || line == "```xml" || line == "```properties";
      snippets += inside ? 1 : 0;
    } else if (inside) {
      const std::string code = without_spaces(line.substr(0, line.find("  // ")));
      EXPECT_NE(sources.find(code), std::string::npos) << line;
    }
  }
  EXPECT_GT(snippets, 5);
}

}  // namespace
}  // namespace firn::test
