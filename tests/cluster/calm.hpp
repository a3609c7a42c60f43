#pragma once

#include <string>

#include "support/calm_store.hpp"
#include "support/files.hpp"

namespace firn::test {

/// make_calm(), from a host of its own.
inline void calm(const std::string& store) {
  const TempDir state;
  Options options;
  options.store = store;
  options.store_timeout = std::chrono::seconds(30);
  options.state_dir = state.path();
  make_calm(options);
}

}  // namespace firn::test
