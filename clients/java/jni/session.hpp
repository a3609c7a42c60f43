#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <firn/binding.h>
#include <firn/generator.hpp>
#include <firn/options.hpp>
#include <firn/sequence.hpp>

namespace firn::jni {

/// What one Java generator holds. Java frees it only when no thread can be inside a call.
struct Session {
  SettingValues settings;
  std::unique_ptr<firn_events, decltype(&firn_events_free)> events{nullptr, firn_events_free};
  /// Both are set by a successful open, before any other thread has the session.
  std::optional<Generator> generator;
  std::optional<Sequences> sequences;

  std::mutex mutex;
  bool closed = false;
  /// Java holds their addresses.
  std::map<std::string, Sequence> open_sequences;
};

}  // namespace firn::jni
