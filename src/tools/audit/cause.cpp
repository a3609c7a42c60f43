#include "tools/audit/cause.hpp"

#include <algorithm>

namespace firn::audit {
namespace {

/// A fault in a generator hits its own number. Rows that were copied hit every worker alike.
bool hits_most_workers(const Report& report) {
  std::size_t hit = 0;
  for (const WorkerCount& worker : report.workers) hit += worker.duplicates > 0 ? 1 : 0;
  return hit >= 3 && hit * 2 > report.workers.size();
}

bool is_repeated_file(const Duplicate& duplicate, const Report& report) {
  const Place& first = duplicate.places[0];
  const Place& second = duplicate.places[1];
  return first.file != second.file &&
         report.files[first.file].name == report.files[second.file].name;
}

}  // namespace

Cause likely_cause(const Duplicate& duplicate, const Report& report) {
  if (is_repeated_file(duplicate, report)) return Cause::overlapping_exports;

  const Place& first = duplicate.places[0];
  const Place& second = duplicate.places[1];
  const bool neighbours = first.file == second.file && second.line == first.line + 1;
  if (duplicate.id && duplicate.text.starts_with('-')) return Cause::overflow;
  if (report.values != input::Values::ids)
    return neighbours ? Cause::repeated_row : Cause::counter_reset;
  if (!duplicate.id) return neighbours ? Cause::repeated_row : Cause::copied_uuid;

  if (!duplicate.decoded) return Cause::foreign_id;
  if (neighbours) return Cause::repeated_row;
  if (hits_most_workers(report)) return Cause::overlapping_exports;
  return first.file == second.file ? Cause::repeated_time : Cause::shared_worker;
}

std::string_view to_string(Cause cause) {
  switch (cause) {
    case Cause::foreign_id:
      return "foreign_id";
    case Cause::overlapping_exports:
      return "overlapping_exports";
    case Cause::shared_worker:
      return "shared_worker";
    case Cause::repeated_row:
      return "repeated_row";
    case Cause::overflow:
      return "overflow";
    case Cause::counter_reset:
      return "counter_reset";
    case Cause::copied_uuid:
      return "copied_uuid";
    case Cause::repeated_time:
      break;
  }
  return "repeated_time";
}

std::string_view explain(Cause cause) {
  switch (cause) {
    case Cause::foreign_id:
      return "a counter was reset or restored; or the id has another layout (see --layout)";
    case Cause::overlapping_exports:
      return "the same rows were exported twice";
    case Cause::shared_worker:
      return "two generators had the same worker number, unless the files overlap";
    case Cause::repeated_row:
      return "a join or a retry repeated the row; if the file is sorted, a generator may have";
    case Cause::overflow:
      return "a field of the generator overflowed into the sign bit, and perhaps into others";
    case Cause::counter_reset:
      return "the counter was reset or restored, or two counters served one column";
    case Cause::copied_uuid:
      return "the row was copied, or a fork or a snapshot copied a generator's random state";
    case Cause::repeated_time:
      break;
  }
  return "the worker's clock went back, or two generators had its number";
}

}  // namespace firn::audit
