// Ids that can be shown in public. The database keeps the ordered id, and the world sees a text
// such as "ord_7k3vq0m9x2c4hb8w1z" that tells nothing about it without the key.
//
//   auto keys = firn::PublicIds::open(options);
//   firn::Result<std::string> text = keys->to_public(id, "ord");
//   firn::Result<firn::Id> again = keys->from_public(*text, "ord");
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <firn/id.hpp>
#include <firn/options.hpp>
#include <firn/result.hpp>

namespace firn {

/// A set of keys. It is immutable, cheap to copy, and safe for any threads. It needs no store.
class FIRN_API PublicIds {
 public:
  /// How many digits follow the prefix and its underscore.
  static constexpr std::size_t digits = 18;

  /// Reads `public_key_file`.
  static Result<PublicIds> open(const Options& options) noexcept;
  /// Reads the text of a key file: 64 hex digits a line, newest first.
  static Result<PublicIds> from_keys(std::string_view lines) noexcept;
  /// A new random key, as a line of that file.
  static Result<std::string> make_key() noexcept;

  /// Uses the newest key. A prefix is 1 to 63 of a-z and '_', with a letter at each end.
  Result<std::string> to_public(Id id, std::string_view prefix) const noexcept;
  /// Uses the key that made the text. Refuses a text with another prefix, or a mistyped one.
  Result<Id> from_public(std::string_view text, std::string_view prefix) const noexcept;

  /// What comes before the last underscore; empty if there is none.
  static std::string_view prefix_of(std::string_view text) noexcept;

 private:
  class Impl;
  explicit PublicIds(std::shared_ptr<const Impl> impl) noexcept;

  std::shared_ptr<const Impl> impl_;
};

}  // namespace firn
