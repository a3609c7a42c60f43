#include "lib/pulse/host_note.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>

#include <firn/options.hpp>

#include "lib/platform/private_files.hpp"
#include "lib/platform/system.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

// FNV-1a. It names a file, so unlike std::hash it must be the same in every build.
std::uint64_t hash_of_address(std::string_view address) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : address) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace

HostNote::HostNote(const std::string& state_dir, std::string_view url, std::string_view suffix) {
  if (state_dir.empty()) return;
  path_ = fmt::format("{}/{:016x}.{}", state_dir, hash_of_address(redact_url(url)), suffix);
}

std::string HostNote::read() const {
  if (path_.empty()) return {};
  const std::string text = read_text_file(path_, 64 * 1024).value_or("");
  return std::string(trim(std::string_view(text).substr(0, text.find('\n'))));
}

void HostNote::write(std::string value) const {
  if (path_.empty()) return;
  value += '\n';
  // In place: replacing a file makes some file systems wait for the disk.
  const Descriptor file(::open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW));
  const auto write_to = [&](const Descriptor& to) {
    return ::pwrite(to.get(), value.data(), value.size(), 0) >= 0;
  };
  if (write_to(file)) return;
  make_private_directories(std::filesystem::path(path_).parent_path());
  write_to(make_private_file(path_));
}

}  // namespace firn
