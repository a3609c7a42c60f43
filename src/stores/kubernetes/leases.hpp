// Each record is a Lease, with its key and value in annotations. No Lease ever expires: the kind is
// used because clusters expect it to be written often, and no kubelet watches it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stores/kubernetes/api_server.hpp"

namespace firn::kubernetes {

/// The first `digits` hex digits of its SHA-256. Keys are not fit to be names or labels.
std::string digest_of(std::string_view text, std::size_t digits);
std::string lease_name(std::string_view key);

/// With the label that all of firn's have.
Json new_lease(const std::string& name, Json annotations);
Json annotations_of(const Json& lease);

/// The records as the API server has them, with no regard to those that were deleted.
class Leases {
 public:
  explicit Leases(ApiServer& server) : server_(server) {}

  Result<std::optional<std::string>> read(std::string_view key, Deadline deadline);
  Result<std::vector<Record>> list(std::string_view directory, Deadline deadline);
  Result<std::vector<Record>> list_all(Deadline deadline);
  /// The Lease's own, which is new when it is restored from a manifest; empty if there is none.
  Result<std::string> uid_of(std::string_view key, Deadline deadline);
  Result<Swap> create(std::string_view key, std::string_view value, Deadline deadline);
  /// Empty if there is no such Lease.
  Result<std::optional<Swap>> replace(std::string_view key, std::string_view expected,
                                      std::string_view desired, Deadline deadline);

 private:
  Result<std::vector<Record>> select(const std::string& selector, Deadline deadline);
  Result<Record> record_in(const Json& lease) const;
  Result<Swap> confirm(const ApiReply& reply, std::string_view desired) const;

  ApiServer& server_;
};

}  // namespace firn::kubernetes
