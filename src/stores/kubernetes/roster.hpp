#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "stores/kubernetes/api_server.hpp"

namespace firn::kubernetes {

using Keys = std::set<std::string, std::less<>>;

/// One Lease that names every record that has been written. Anybody who may tidy a Kubernetes
/// namespace can delete a record, and without this it would look like one that never was.
class Roster {
 public:
  explicit Roster(ApiServer& server) : server_(server) {}

  Result<Keys> read(Deadline deadline);
  /// Costs a request only the first time for each key.
  Result<void> add(std::string_view key, Deadline deadline);
  Result<void> remove(const Keys& keys, Deadline deadline);
  /// Makes the next add() of this key ask the server again.
  void doubt(std::string_view key) { added_.erase(std::string(key)); }

 private:
  Result<void> merge(const Json& annotations, Deadline deadline);

  ApiServer& server_;
  Keys added_;
};

}  // namespace firn::kubernetes
