#include "lib/options/config_file.hpp"

#include <fmt/core.h>

#include <filesystem>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "lib/options/settings.hpp"
#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

using Directory = std::filesystem::path;

constexpr std::size_t max_config_size = 1024 * 1024;

Error at_line(const toml::key& key, const Error& error) {
  return error.with_context(fmt::format("line {}", key.source().begin.line));
}

std::optional<std::string> scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  return std::nullopt;
}

// One value, or an array of them.
std::optional<std::vector<std::string>> scalar_texts(const toml::node& node) {
  if (auto text = scalar_text(node)) return std::vector{std::move(*text)};
  if (!node.is_array()) return std::nullopt;
  std::vector<std::string> texts;
  for (const toml::node& element : *node.as_array()) {
    auto text = scalar_text(element);
    if (!text) return std::nullopt;
    texts.push_back(std::move(*text));
  }
  return texts;
}

// Processes that share a config file must share its store, wherever each was started.
std::string anchored_path(std::string_view written, const Directory& directory) {
  return written.empty() ? "" : (directory / expand_home(written)).string();
}

std::string anchored_value(const Setting& setting, std::string_view value,
                           const Directory& directory) {
  if (setting.names_a_path()) return anchored_path(value, directory);
  const std::string_view scheme = setting.path_scheme;
  if (scheme.empty() || !to_lower(value).starts_with(scheme)) return std::string(value);
  const std::string_view path = value.substr(scheme.size());
  // Not files: SQLite's special names, which the store refuses, and an abstract socket.
  const bool special = path.starts_with("file:") || path.starts_with(':') || path.starts_with('@');
  return special ? std::string(value) : std::string(scheme) + anchored_path(path, directory);
}

Result<void> apply_setting(Options& options, std::string_view name, const toml::node& node,
                           const Directory& directory) {
  if (node.is_table()) {
    return invalid(fmt::format(
        "there is no section {}: settings stand at the top, before any [sequences.NAME]",
        quote(name)));
  }
  const auto setting = FIRN_TRY(find_setting(name));
  const auto texts = scalar_texts(node);
  if (!texts || (node.is_array() && name != "workers")) {
    return invalid(fmt::format("{} takes a string, a whole number, true or false", name));
  }
  std::string joined;
  for (const std::string& text : *texts) joined += (joined.empty() ? "" : ",") + text;
  return options.set(name, anchored_value(*setting, trim(joined), directory));
}

Result<void> apply_table_key(SequenceTable& table, std::string_view name, const toml::node& node,
                             const Directory& directory) {
  const auto needs = [&](std::string_view what) {
    return invalid(fmt::format("{} takes {}", name, what));
  };
  if (name == "source" || name == "table") {
    if (!node.is_string()) return needs("a string");
    (name == "source" ? table.source : table.table) = trim(node.as_string()->get());
  } else if (name == "password_file" || name == "ca_file") {
    if (!node.is_string()) return needs("a file's path");
    (name == "ca_file" ? table.ca_file : table.password_file) =
        anchored_path(trim(node.as_string()->get()), directory);
  } else if (name == "databases") {
    const auto urls = scalar_texts(node);
    if (!urls) return needs("an array of URLs");
    for (const std::string& url : *urls) table.databases.emplace_back(trim(url));
  } else if (name == "block") {
    table.block = parse_unsigned(scalar_text(node).value_or("")).value_or(0);
    if (table.block == 0) return needs("a whole number of 1 or more");
  } else if (name == "realign") {
    if (!node.is_boolean()) return needs("true or false");
    table.realign = node.as_boolean()->get();
  } else if (find_setting(name)) {
    return invalid(fmt::format("{} is a setting: move it above the first [sequences.NAME]", name));
  } else {
    return invalid(fmt::format("a sequence has no key {}; did you mean {}?", quote(name),
                               nearest(name, {"source", "databases", "table", "block", "realign",
                                              "password_file", "ca_file"})));
  }
  return {};
}

Result<void> apply_sequences(Options& options, const toml::table& sequences,
                             const Directory& directory) {
  for (const auto& [name, section] : sequences) {
    if (!section.is_table()) return at_line(name, invalid("write a section [sequences.NAME]"));
    SequenceTable& table = options.sequences.tables[std::string(name.str())];
    for (const auto& [key, node] : *section.as_table()) {
      auto applied = apply_table_key(table, key.str(), node, directory);
      if (!applied) return at_line(key, applied.error());
    }
  }
  return {};
}

// TOML knows neither the CR that old editors end lines with, nor the no-break spaces that come with
// text copied from a web page. Those that stand before a line's first quote are no part of a value.
std::string with_plain_spacing(std::string text) {
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    quoted = text[i] != '\n' && (quoted || text[i] == '"' || text[i] == '\'');
    if (!quoted && text.compare(i, 2, "\u00a0") == 0) text[i] = text[i + 1] = ' ';
  }
  return text;
}

Result<toml::table> parse_toml(const std::string& text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    // The parser's words after "saw" repeat the input, which may be a secret.
    const std::string_view what = error.description();
    return invalid(fmt::format(
        R"(line {}, column {}: not TOML ({}); text and durations need straight quotes, as in reserve = "10s")",
        error.source().begin.line, error.source().begin.column,
        printable(what.substr(0, what.find(", saw")))));
  }
}

Result<void> apply_text(Options& options, std::string text, const Directory& directory) {
  const auto document = FIRN_TRY(parse_toml(with_plain_spacing(std::move(text))));
  for (const auto& [key, node] : document) {
    if (key.str() == "sequences" && node.is_table()) {
      FIRN_TRY(apply_sequences(options, *node.as_table(), directory));
    } else if (auto applied = apply_setting(options, key.str(), node, directory); !applied) {
      return at_line(key, applied.error());
    }
  }
  return {};
}

}  // namespace

Result<Options> read_config_file(const std::string& path) {
  auto text = read_text_file(path, max_config_size);
  if (!text) return text.error().with_context("the config file");
  Options options;
  auto applied =
      apply_text(options, std::move(*text), std::filesystem::absolute(path).parent_path());
  if (!applied) return applied.error().with_context(printable(path));
  return options;
}

}  // namespace firn
