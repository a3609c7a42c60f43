#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "lib/text/strings.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {

void log(Severity severity, std::string_view message) {
  // Never destroyed: a thread may log while the process exits.
  static spdlog::logger& logger = *[] {
    auto* made = new spdlog::logger("firn", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  const std::string line = std::string(to_string(severity)) + ": " + printable(message);
  logger.log(spdlog::level::info, spdlog::string_view_t(line));
}

EventHandler event_logger(Severity least) {
  return [least](const Event& event) {
    if (event.alarm) {
      log(event.severity, "alarm " + std::string(to_string(*event.alarm)) +
                              (event.raised ? " raised: " : " cleared: ") + event.message);
    } else if (event.severity >= least) {
      log(event.severity, event.message);
    }
  };
}

}  // namespace firn::cli
