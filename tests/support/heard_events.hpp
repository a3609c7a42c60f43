#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <firn/event.hpp>

namespace firn::test {

/// Keeps the events that its handler is given. It must outlive their source. Thread-safe.
class HeardEvents {
 public:
  EventHandler handler() {
    return [this](const Event& event) {
      const std::lock_guard lock(mutex_);
      events_.push_back(event);
    };
  }

  std::vector<Event> all() const {
    const std::lock_guard lock(mutex_);
    return events_;
  }

  /// "+" for each time that the alarm was raised, and "-" for each time that it was cleared.
  std::string changes_of(Alarm alarm) const {
    std::string changes;
    for (const Event& event : all()) {
      if (event.alarm == alarm) changes += event.raised ? '+' : '-';
    }
    return changes;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Event> events_;
};

}  // namespace firn::test
