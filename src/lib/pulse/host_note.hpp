#pragma once

#include <string>
#include <string_view>

namespace firn {

/// A record's value as this host last saw it, in the state directory. It makes the host a witness
/// against a store that has forgotten. Nothing rests on it, so one that cannot be read or written
/// counts as none.
class HostNote {
 public:
  HostNote() = default;
  /// Does nothing without a state directory. `suffix` tells the notes on one store apart.
  HostNote(const std::string& state_dir, std::string_view url, std::string_view suffix);

  /// Empty if there is none.
  std::string read() const;
  void write(std::string value) const;

 private:
  std::string path_;
};

}  // namespace firn
