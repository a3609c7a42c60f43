// The JSON that is not on the path of an id.
#pragma once

#include <span>
#include <string>

#include <firn/event.hpp>

#include "server/http/problem.hpp"
#include "server/node/snapshot.hpp"

namespace firn::server {

std::string problem_json(const Problem& problem);
std::string status_json(const Snapshot& snapshot);
/// The body that `alarm_webhook` gets.
std::string alarm_json(const Event& event, const Identity& identity, Timestamp time);
std::string string_array_json(std::span<const std::string> texts);

}  // namespace firn::server
