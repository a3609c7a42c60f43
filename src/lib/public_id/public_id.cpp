// A public id is the prefix, '_', two digits that mark the key, and 16 digits of FF1. What FF1
// hides is the id under 16 zero bits, which catch a mistyped text. FF1 keeps ids distinct under one
// key, and the marks keep the keys of one file apart, so no two ids ever share a text.
#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <vector>

#include <firn/public_id.hpp>

#include "lib/id/crockford.hpp"
#include "lib/platform/no_throw.hpp"
#include "lib/platform/random.hpp"
#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/public_id/ff1.hpp"
#include "lib/text/strings.hpp"
#include "lib/text/text_reader.hpp"

namespace firn {

struct MarkedKey {
  AesKey key;
  unsigned mark = 0;
  std::size_t line = 0;
  /// By the size of the prefix. They spare each id one block of AES.
  std::array<AesKey::Block, 64> headers{};
};

namespace {

constexpr unsigned hidden_digits = 16;
constexpr unsigned hidden_bits = 5 * hidden_digits;
constexpr std::size_t largest_key_file = 64 * 1024;

using IdCipher = Ff1<32, hidden_digits>;

// The top ten bits of a text under the empty prefix, which no public id has.
unsigned mark_of(const AesKey& key) {
  return static_cast<unsigned>(IdCipher(key, "").encrypt(0) >> (hidden_bits - 10));
}

// The error never repeats the line, which may be most of a key.
Result<MarkedKey> read_key(std::string_view text, std::size_t line) {
  AesKey::Bytes bytes{};
  std::size_t size = 0;
  if (text.size() != 2 * bytes.size() ||
      OPENSSL_hexstr2buf_ex(bytes.data(), bytes.size(), &size, std::string(text).c_str(), 0) != 1 ||
      size != bytes.size()) {
    return invalid(fmt::format(
        "line {}: a key is 64 hex digits and nothing else; `firn keygen` makes one", line));
  }
  const AesKey key(bytes);
  MarkedKey marked{key, mark_of(key), line};
  for (std::size_t i = 0; i < marked.headers.size(); ++i)
    marked.headers[i] = IdCipher::header(key, i);
  return marked;
}

// The prefix has been checked.
IdCipher cipher_for(const MarkedKey& marked, std::string_view prefix) {
  return {marked.key, prefix, marked.headers[prefix.size()]};
}

}  // namespace

class PublicIds::Impl {
 public:
  /// The newest is first.
  std::vector<MarkedKey> keys;

  const MarkedKey* find(unsigned mark) const {
    const auto found = std::ranges::find(keys, mark, &MarkedKey::mark);
    return found == keys.end() ? nullptr : &*found;
  }
};

PublicIds::PublicIds(std::shared_ptr<const Impl> impl) noexcept : impl_(std::move(impl)) {}

Result<PublicIds> PublicIds::open(const Options& options) noexcept {
  return no_throw([&]() -> Result<PublicIds> {
    if (options.public_key_file.empty()) {
      return invalid(
          "public ids need a key: write one to a file with `firn keygen`, and set public_key_file");
    }
    const auto found = check_secret_path(options.public_key_file);
    const auto text =
        found ? read_text_file(options.public_key_file, largest_key_file) : found.error();
    auto keys = text ? from_keys(*text) : text.error();
    if (!keys) return keys.error().with_context("public_key_file");
    return keys;
  });
}

Result<PublicIds> PublicIds::from_keys(std::string_view lines) noexcept {
  return no_throw([&]() -> Result<PublicIds> {
    auto impl = std::make_shared<Impl>();
    LineReader reader(bytes_from_memory(lines), largest_key_file);
    for (;;) {
      const auto text = FIRN_TRY(reader.next_line());
      if (!text) break;
      const std::size_t line = reader.line_number();
      const std::string_view digits_only = trim(text->substr(0, text->find('#')));
      if (digits_only.empty()) continue;
      const MarkedKey read = FIRN_TRY(read_key(digits_only, line));
      const MarkedKey* other = impl->find(read.mark);
      if (other == nullptr) {
        impl->keys.push_back(read);
      } else if (other->key != read.key) {
        return invalid(fmt::format(
            "the keys on lines {} and {} would mark their texts alike: replace the one that has "
            "not been used yet with another from `firn keygen`",
            other->line, line));
      }
    }
    if (impl->keys.empty()) return invalid("there is no key in it; `firn keygen` makes one");
    return PublicIds(std::move(impl));
  });
}

Result<std::string> PublicIds::make_key() noexcept {
  return no_throw([]() -> Result<std::string> {
    const std::array words = {system_random(), system_random(), system_random(), system_random()};
    return fmt::format("{:016x}", fmt::join(words, ""));
  });
}

Result<std::string> PublicIds::to_public(Id id, std::string_view prefix) const noexcept {
  return no_throw([&]() -> Result<std::string> {
    FIRN_TRY(check_prefix(prefix));
    const MarkedKey& newest = impl_->keys.front();
    const Bits128 hidden = cipher_for(newest, prefix).encrypt(id.bits());
    std::string text(prefix.size() + 1 + digits, '_');
    prefix.copy(text.data(), prefix.size());
    write_crockford(&text[prefix.size() + 1], Bits128{newest.mark} << hidden_bits | hidden, digits,
                    crockford_lower);
    return text;
  });
}

Result<Id> PublicIds::from_public(std::string_view text, std::string_view prefix) const noexcept {
  return no_throw([&]() -> Result<Id> {
    const auto refuse = [&](std::string_view why) {
      return invalid(fmt::format("{} is not a public id: {}", quote(text), why));
    };
    if (prefix_of(text).empty()) return refuse("it has no prefix");
    FIRN_TRY(check_prefix(prefix));
    if (prefix_of(text) != prefix) return refuse(fmt::format("it must start with {}_", prefix));
    const std::string_view body = text.substr(prefix.size() + 1);
    const auto bits = body.size() == digits ? read_crockford(body) : std::nullopt;
    if (!bits || std::ranges::any_of(body, [](char c) { return c >= 'A' && c <= 'Z'; })) {
      return refuse("it needs 18 lower-case digits after its prefix, without i, l, o or u");
    }
    if (const MarkedKey* maker = impl_->find(static_cast<unsigned>(*bits >> hidden_bits))) {
      const Bits128 plain = cipher_for(*maker, prefix).decrypt(*bits % (Bits128{1} << hidden_bits));
      if (plain >> 64 == 0) return Id(static_cast<std::uint64_t>(plain));
    }
    return refuse("it is mistyped, or the key that made it is not in public_key_file");
  });
}

std::string_view PublicIds::prefix_of(std::string_view text) noexcept {
  const std::size_t mark = text.rfind('_');
  return text.substr(0, mark == std::string_view::npos ? 0 : mark);
}

}  // namespace firn
