#pragma once

#include <string>
#include <vector>

#include <firn/error.hpp>

namespace firn::doctor {

enum class Verdict { ok, warning, failure };

struct Finding {
  Verdict verdict = Verdict::ok;
  std::string check;
  std::string text;
  /// What to do about it; empty when the text says so itself.
  std::string cure;
};

using Findings = std::vector<Finding>;

/// An error's message names its own cure.
Finding failure_of(std::string check, const Error& error);
bool any_failed(const Findings& findings);

/// A line for each finding, and one under it for its cure.
std::string to_text(const Findings& findings);

}  // namespace firn::doctor
