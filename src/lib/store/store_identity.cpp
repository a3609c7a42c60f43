#include "lib/store/store_identity.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <filesystem>

#include <firn/options.hpp>

#include "lib/platform/descriptor.hpp"
#include "lib/platform/private_files.hpp"
#include "lib/platform/random.hpp"
#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/record_fields.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

bool is_store_id(std::string_view text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// FNV-1a. It names a file, so unlike std::hash it must be the same in every build.
std::uint64_t hash_of_address(std::string_view address) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : address) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace

bool IdentityRecord::takes_place_of(std::string_view other) const {
  return std::find(replaces.begin(), replaces.end(), other) != replaces.end();
}

std::string IdentityRecord::encode() const {
  return FieldWriter()
      .add("id", id)
      .add("replaces", fmt::format("{}", fmt::join(replaces, ".")))
      .finish();
}

Result<IdentityRecord> IdentityRecord::decode(std::string_view value) {
  FieldReader fields(identity_key, value);
  IdentityRecord record{fields.text("id")};
  if (!is_store_id(record.id)) fields.reject("its id is not 32 hex digits");
  const std::string replaced = fields.text("replaces");
  for (const std::string_view other : split(replaced, '.')) {
    if (!other.empty()) record.replaces.emplace_back(other);
  }
  FIRN_TRY(fields.finish());
  return record;
}

Result<std::string> parse_store_id(std::string_view text) {
  std::string id = to_lower(trim(text));
  if (is_store_id(id)) return id;
  return invalid(quote(text) +
                 " is not a store's identity: give the 32 hex digits that `firn store` prints");
}

IdentityNote::IdentityNote(const std::string& state_dir, std::string_view url)
    : address_(redact_url(url)) {
  if (state_dir.empty()) return;
  path_ = fmt::format("{}/{:016x}.store", state_dir, hash_of_address(address_));
}

std::string IdentityNote::read() const {
  if (path_.empty()) return {};
  const std::string text = read_text_file(path_, 64 * 1024).value_or("");
  std::string id = FieldReader(path_, trim(text)).text("id");
  return is_store_id(id) ? id : "";
}

void IdentityNote::write(const std::string& id) const {
  if (path_.empty()) return;
  make_private_directories(std::filesystem::path(path_).parent_path());
  // Moved into place, so that the service can replace a note that root wrote.
  const std::string draft = fmt::format("{}.{:x}", path_, system_random());
  const std::string line = FieldWriter().add("id", id).add("store", address_).finish() + '\n';
  const Descriptor file = make_private_file(draft);
  if (!file) return;
  if (::write(file.get(), line.data(), line.size()) != std::ssize(line) ||
      std::rename(draft.c_str(), path_.c_str()) != 0) {
    ::unlink(draft.c_str());
  }
}

}  // namespace firn
