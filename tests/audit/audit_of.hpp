#pragma once

#include <string>
#include <vector>

#include "support/check.hpp"
#include "tools/audit/auditor.hpp"

namespace firn::audit {

/// Audits the texts as files named a, b and so on.
inline Result<Report> audit_of(const std::vector<std::string>& texts, AuditOptions options = {}) {
  Auditor auditor(std::move(options));
  char name = 'a';
  for (const std::string& text : texts) {
    if (auto read = auditor.read({name++}, bytes_from_memory(text)); !read) return read.error();
  }
  return std::move(auditor).finish(parse_time("2026-01-01").value());
}

inline std::vector<std::uint64_t> lines_of(const Duplicate& duplicate) {
  std::vector<std::uint64_t> lines;
  lines.reserve(duplicate.places.size());
  for (const Place& place : duplicate.places) lines.push_back(place.line);
  return lines;
}

inline std::vector<std::uint64_t> lines_of(const Findings& findings) {
  std::vector<std::uint64_t> lines;
  lines.reserve(findings.listed.size());
  for (const auto& item : findings.listed) lines.push_back(item.place.line);
  return lines;
}

}  // namespace firn::audit
