#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/platform/per_process.hpp"
#include "lib/sequence/recipe.hpp"
#include "lib/sequence/record/record.hpp"

namespace firn {

/// The sequences in a namespace's store. Calls block, to `timeout`. Thread-safe and fork-safe.
class StoreSource {
 public:
  StoreSource(Options options, StoreAddress address);

  /// Checks the store's URL; does no I/O.
  Result<void> check();

  Result<std::optional<SequenceRecipe>> find(const std::string& name);
  Result<std::vector<std::string>> names();
  Result<std::vector<SequenceInfo>> list();
  Result<bool> create(const std::string& name, const SequenceDefinition& definition);
  Result<void> advance(const std::string& name, std::uint64_t next);

 private:
  struct Stored {
    SequenceRecord record;
    std::string value;
  };

  Result<Connection*> connection();
  Result<Reply> call(const Request& request);
  Result<Reply> call_in_namespace(const Request& request);
  Result<std::optional<Stored>> read(const std::string& name);
  Result<std::vector<Record>> records();
  Result<void> swap(const std::string& name, std::optional<std::string> expected,
                    std::string desired);
  Result<void> enter_current_period(SequenceRecord& record);

  Options options_;
  StoreAddress address_;
  PerProcess<std::shared_ptr<Connection>> connection_;
  std::atomic<bool> namespace_found_{false};
};

}  // namespace firn
