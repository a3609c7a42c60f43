#include "server/node/tokens.hpp"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::server {
namespace {

Result<void> check_token(std::string_view token) {
  const auto fits_a_header = [](char c) { return c >= ' ' && c <= '~'; };
  if (std::all_of(token.begin(), token.end(), fits_a_header) && trim(token) == token) return {};
  return invalid(
      "a token must be one line of printable ASCII without spaces at its ends, or no client could "
      "send it; make one with: openssl rand -hex 32");
}

Result<std::vector<std::string>> read_token_lines(const std::string& path) {
  std::string text = FIRN_TRY(read_secret_file(path));
  std::replace(text.begin(), text.end(), '\r', '\n');
  const std::vector<std::string_view> lines = split(text, '\n');
  std::vector<std::string> tokens;
  for (const std::string_view line : lines) {
    const std::string_view token = trim(line);
    if (token.empty()) continue;
    // Taken for a token, a comment would let in anybody who guessed it.
    if (lines.size() > 1 && (token.starts_with('#') || token.find(" #") != token.npos)) {
      return invalid(fmt::format("{} seems to hold a comment, but each line is a token: remove it",
                                 printable(path)));
    }
    if (const auto fit = check_token(token); !fit) return fit.error().with_context(printable(path));
    tokens.emplace_back(token);
  }
  return tokens;
}

}  // namespace

Result<Tokens> Tokens::read(const ServerOptions& options) {
  Tokens read;
  if (!options.token_file.empty()) {
    auto lines = read_token_lines(options.token_file);
    if (!lines) return lines.error().with_context("token_file");
    read.tokens_ = std::move(*lines);
  } else if (!options.token.empty()) {
    FIRN_TRY(check_token(options.token));
    read.tokens_ = {options.token};
  }
  return read;
}

bool Tokens::admit(std::string_view given) const {
  bool admitted = tokens_.empty();
  for (const std::string& token : tokens_) {
    const bool same_size = given.size() == token.size();
    const int difference =
        CRYPTO_memcmp(same_size ? given.data() : token.data(), token.data(), token.size());
    admitted |= same_size && difference == 0;
  }
  return admitted;
}

}  // namespace firn::server
