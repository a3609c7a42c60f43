#include "lib/platform/system.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "lib/platform/descriptor.hpp"
#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "lib/text/text_reader.hpp"

namespace firn {

std::string machine_host_name() {
  utsname names{};
  return uname(&names) == 0 ? names.nodename : "unknown";
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string home_directory() {
  if (std::string home = environment_variable("HOME"); !home.empty()) return home;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> storage{};
  getpwuid_r(geteuid(), &entry, storage.data(), storage.size(), &found);
  return found != nullptr ? entry.pw_dir : "";
}

std::optional<WallTime> read_hardware_clock() {
  const std::string text = read_text_file("/sys/class/rtc/rtc0/since_epoch", 64).value_or("");
  const auto seconds = parse_unsigned(trim(text));
  // The bound keeps a clock with a flat battery from overflowing the count of nanoseconds.
  if (!seconds || *seconds > 7'000'000'000) return std::nullopt;
  return WallTime(std::chrono::seconds(*seconds));
}

std::string describe_errno(int number) { return std::generic_category().message(number); }

static Result<std::string> read_bytes(const std::string& path, std::size_t max_size) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    const std::string why = describe_errno(errno);
    return invalid(fmt::format("cannot open {}: {}", printable(path), why));
  }
  const ByteSource source = bytes_from_descriptor(file.get());
  std::array<char, 4096> buffer{};
  for (std::string bytes; bytes.size() <= max_size;) {
    const auto count = source(buffer);
    if (!count) return count.error().with_context(printable(path));
    if (*count == 0) return bytes;
    bytes.append(buffer.data(), *count);
  }
  return invalid(fmt::format("{} is larger than {} bytes", printable(path), with_commas(max_size)));
}

Result<std::string> read_text_file(const std::string& path, std::size_t max_size) {
  const auto bytes = FIRN_TRY(read_bytes(path, max_size));
  TextReader reader(bytes_from_memory(bytes));
  for (std::string text;;) {
    const auto chunk = reader.next_chunk();
    if (!chunk) return chunk.error().with_context(printable(path));
    if (chunk->empty()) return text;
    text += *chunk;
  }
}

Result<void> check_secret_path(const std::string& path) {
  if (::access(path.c_str(), F_OK) == 0) return {};
  const std::string why = describe_errno(errno);
  std::error_code unknown;
  std::filesystem::path known = std::filesystem::absolute(path, unknown);
  while (known.has_relative_path() && !std::filesystem::exists(known, unknown)) {
    known = known.parent_path();
  }
  return invalid(fmt::format(
      "cannot open {}: {}; give a file's path (the rest is left out here, in case it is a secret)",
      printable((known / "***").string()), why));
}

Result<std::string> read_secret_file(const std::string& path) {
  FIRN_TRY(check_secret_path(path));
  const auto bytes = FIRN_TRY(read_bytes(path, 64 * 1024));
  if (trim(bytes).empty()) return invalid(printable(path) + " is empty");
  if (bytes.find('\0') != std::string::npos) {
    return invalid(printable(path) + " holds a zero byte, as UTF-16 does: save it as UTF-8");
  }
  return std::string(trim(bytes));
}

std::thread start_thread(const char* name, std::function<void()> body) {
  struct BlockedSignals {
    sigset_t before{};

    BlockedSignals() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  };

  // A thread inherits the mask of the one that starts it.
  const BlockedSignals blocked;
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

}  // namespace firn
