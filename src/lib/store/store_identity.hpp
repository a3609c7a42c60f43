// A store's identity tells it from every other store that the same address could lead to.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <firn/result.hpp>

namespace firn {

inline constexpr const char* identity_key = "_store/identity";

struct IdentityRecord {
  /// 128 random bits in hex, which never change.
  std::string id;
  /// The stores whose place the operator has said that this one takes.
  std::vector<std::string> replaces;

  bool takes_place_of(std::string_view other) const;
  std::string encode() const;
  static Result<IdentityRecord> decode(std::string_view value);
};

/// An identity as somebody typed it, in lower case.
Result<std::string> parse_store_id(std::string_view text);

/// A note in the state directory of the identity that this host met at an address. It only serves
/// to raise an alarm, so a note that cannot be read or written counts as none.
class IdentityNote {
 public:
  /// Does nothing without a state directory.
  IdentityNote(const std::string& state_dir, std::string_view url);

  /// Empty if there is none.
  std::string read() const;
  void write(const std::string& id) const;

 private:
  std::string address_;
  std::string path_;
};

}  // namespace firn
