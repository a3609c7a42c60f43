#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <firn/id.hpp>
#include <firn/public_id.hpp>

#include "server/http/route_context.hpp"

namespace firn::server {

/// How a request wants 64-bit ids written: its parameters `format` and `prefix`.
struct IdForm {
  /// Refuses now what would fail later, so that no id is spent on a bad request.
  static Result<IdForm> asked_for(const RouteContext& context);

  Result<std::vector<std::string>> to_public(std::span<const Id> ids) const;

  TextForm text = TextForm::decimal;
  /// Set if it wants public ids, and then `text` has no meaning.
  std::optional<PublicIds> keys;
  std::string prefix;
};

/// As a JSON array, or one a line.
void reply_with_texts(Exchange& exchange, std::span<const std::string> texts, bool as_lines);

}  // namespace firn::server
