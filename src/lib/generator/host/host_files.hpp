#pragma once

#include <optional>
#include <string>

#include <firn/options.hpp>

#include "lib/platform/descriptor.hpp"

namespace firn {

/// Who a `host` worker is.
struct HostIdentity {
  std::string host;
  std::string token;
  /// Set once the claim is finished and the local ceiling is durable; no id is issued before.
  std::optional<std::uint64_t> number;
  /// The URL, without its password, at which the claim was last seen.
  std::string store;
};

/// A `host` worker's files in the state directory.
class HostFiles {
 public:
  /// Keeps other processes from making a claim in the same directory.
  class Lock {
   public:
    explicit Lock(Descriptor file) : file_(std::move(file)) {}
    Lock(Lock&&) noexcept = default;
    ~Lock();

   private:
    Descriptor file_;
  };

  /// Touches no file.
  static Result<HostFiles> locate(const Options& options);

  const std::string& identity_path() const { return path_; }
  std::string ceiling_path() const { return path_ + ".db"; }

  /// Empty if there is none. One that is damaged or another host's is refused.
  Result<std::optional<HostIdentity>> read() const;
  /// Durable, and whole or not at all. Needs the lock.
  Result<void> write(const HostIdentity& identity) const;
  /// Makes the directory if need be.
  Result<Lock> lock(Deadline deadline) const;

 private:
  HostFiles(std::string path, std::string host) : path_(std::move(path)), host_(std::move(host)) {}
  Error unwritable() const;

  std::string path_;
  std::string host_;
};

}  // namespace firn
