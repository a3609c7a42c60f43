#include "lib/generator/host/time_last_seen.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "lib/platform/descriptor.hpp"
#include "lib/platform/private_files.hpp"
#include "lib/platform/system.hpp"
#include "lib/store/store_url.hpp"

namespace firn {

TimeLastSeen::TimeLastSeen(const Options& options) {
  if (options.state_dir.empty() || is_embedded(options.store)) return;
  path_ = fmt::format("{}/{}.last-seen", options.state_dir, options.namespace_name);
}

std::optional<Timestamp> TimeLastSeen::read() const {
  if (path_.empty()) return std::nullopt;
  const auto text = read_text_file(path_, 256);
  const auto time = parse_time(text.value_or(""));
  if (!time || *time > Timestamp(std::chrono::years(220))) return std::nullopt;
  return *time;
}

void TimeLastSeen::write(Timestamp time) {
  if (path_.empty() || std::chrono::abs(time - written_) < std::chrono::seconds(1)) return;
  written_ = time;
  make_private_directories(std::filesystem::path(path_).parent_path());
  // Every time has the same length, so writing over the last one leaves no gap for a crash.
  Descriptor file = make_private_file(path_);
  if (!file) file = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  const std::string line = format_time(time) + '\n';
  const ssize_t length = ::pwrite(file.get(), line.data(), line.size(), 0);
  // The tail of a file that was edited by hand would spoil every later read.
  [[maybe_unused]] const bool cut = length > 0 && ::ftruncate(file.get(), length) == 0;
}

}  // namespace firn
