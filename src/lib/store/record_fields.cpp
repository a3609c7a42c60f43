#include "lib/store/record_fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/text/strings.hpp"

namespace firn {

// A strict sequence writes a record for each number, so this appends in place.
FieldWriter::FieldWriter(std::uint64_t format) {
  text_.reserve(256);
  text_.append("firn=").append(fmt::format_int(format).c_str());
}

FieldWriter& FieldWriter::add(std::string_view name, std::string_view value) {
  text_.append(" ").append(name).append("=").append(percent_encode(value));
  return *this;
}

FieldWriter& FieldWriter::add(std::string_view name, std::uint64_t value) {
  text_.append(" ").append(name).append("=").append(fmt::format_int(value).c_str());
  return *this;
}

FieldWriter& FieldWriter::add(std::string_view name, Timestamp time) {
  return add(name, std::max(time, Timestamp()).time_since_epoch().count());
}

FieldReader::FieldReader(std::string_view key, std::string_view value, std::uint64_t newest)
    : key_(key) {
  const std::vector<std::string_view> pieces = split(value, ' ');
  fields_.reserve(pieces.size());
  for (std::string_view piece : pieces) {
    const std::size_t equals = piece.find('=');
    if (equals == std::string_view::npos) {
      reject("it is not in firn's format");
    } else {
      fields_.emplace_back(piece.substr(0, equals), piece.substr(equals + 1));
    }
  }
  if (const std::uint64_t format = number("firn"); format > newest) {
    error_ =
        Error(ErrorCode::store_unavailable,
              fmt::format("the record {} has format {}, and this firn reads up to {}: upgrade firn",
                          quote(key_), format, newest));
  }
}

std::optional<std::string_view> FieldReader::find(std::string_view name) const {
  for (const auto& [known, value] : fields_) {
    if (known == name) return value;
  }
  return std::nullopt;
}

bool FieldReader::has(std::string_view name) const { return find(name).has_value(); }

std::string FieldReader::text(std::string_view name) {
  if (auto decoded = percent_decode(find(name).value_or("%"))) return std::move(*decoded);
  reject(fmt::format("its {} is missing or malformed", name));
  return {};
}

std::uint64_t FieldReader::number(std::string_view name) {
  if (const auto parsed = parse_unsigned(find(name).value_or(""))) return *parsed;
  reject(fmt::format("its {} is missing or not a number", name));
  return 0;
}

std::chrono::milliseconds FieldReader::milliseconds(std::string_view name) {
  const std::uint64_t count = number(name);
  if (count < 7'000'000'000'000) return std::chrono::milliseconds(count);
  reject(fmt::format("its {} is out of range", name));
  return {};
}

void FieldReader::reject(std::string_view why) {
  if (error_) return;
  error_ = Error(ErrorCode::store_unavailable,
                 fmt::format("the record {} is damaged ({}), and firn will not replace it: restore "
                             "the store, then run `firn recover`",
                             quote(key_), why));
}

Result<void> FieldReader::finish() const {
  if (error_) return *error_;
  return {};
}

}  // namespace firn
