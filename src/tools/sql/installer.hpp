#pragma once

#include <string>

#include <firn/options.hpp>

#include "lib/registry/records.hpp"
#include "tools/sql/database.hpp"
#include "tools/sql/scripts.hpp"

namespace firn::sql {

struct InstallPlan {
  enum class Change { none, upgrade, new_worker };

  Change change = Change::none;
  DatabaseClaim claim;
  /// It may be run even if there is nothing to change.
  std::string script;
};

/// Claims a worker number in the options' store unless the database has one, or if `new_worker`.
/// Writes nothing to the database.
Result<InstallPlan> plan_install(Database& database, const Options& options, bool new_worker);

/// The store's record of the installation's number. Fails unless that number is this database's.
Result<WorkerRecord> confirm_claim(Database& database, const Installation& installation,
                                   const Options& options);

}  // namespace firn::sql
