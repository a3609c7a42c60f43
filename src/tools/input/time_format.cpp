#include "tools/input/time_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"
#include "lib/text/time.hpp"

namespace firn::input {
namespace {

constexpr std::array<std::string_view, 4> unix_formats = {"unix", "unix_ms", "unix_us", "unix_ns"};
constexpr auto latest_time = std::chrono::sys_days(std::chrono::year(9999) / 12 / 31);

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

Result<cctz::time_zone> load_zone(const std::string& name) {
  cctz::time_zone zone;
  if (name.starts_with('+') || name.starts_with('-')) {
    if (const auto midnight = parse_time("1970-01-01 00:00" + name)) {
      return cctz::fixed_time_zone(
          std::chrono::floor<std::chrono::seconds>(-midnight->time_since_epoch()));
    }
  } else if (name.empty() || (is_letter(name[0]) && cctz::load_time_zone(name, &zone))) {
    return zone;
  }
  return invalid(fmt::format(
      "--zone: {} is not a time zone: give a name such as Europe/Berlin, which needs the package "
      "tzdata, or an offset such as +08:00",
      quote(name)));
}

/// The cure for a text that parse_time() has refused.
std::string flag_that_reads(std::string_view text) {
  const std::size_t digits = std::min(text.find('.'), text.size());
  if (digits >= 9 && digits <= 19 && parse_unsigned(text.substr(0, digits))) {
    return fmt::format("--time-format {} reads it", unix_formats[(digits - 9) / 3]);
  }
  return "--time-format reads other notations, such as '%d.%m.%Y %H:%M'";
}

Naming name_of_times(std::string_view heading) {
  for (const std::string_view usual : {"created_at", "createdat", "created at", "created"}) {
    if (heading == usual) return Naming::usual;
  }
  const bool related = contains_any(heading, {"time", "date", "creat"}) ||
                       heading.ends_with("_at") || heading.ends_with("_ms") || heading == "ts";
  return related ? Naming::related : Naming::other;
}

}  // namespace

Result<TimeFormat> TimeFormat::make(std::string format, const std::string& zone,
                                    Repeated repeated) {
  TimeFormat made;
  made.zone_ = FIRN_TRY(load_zone(zone));
  made.repeated_ = repeated;
  made.format_has_zone_ = contains_any(format, {"%z", "%Ez", "%E*z", "%:z", "%s"});
  if (const auto* const unit = std::ranges::find(unix_formats, format);
      unit != unix_formats.end()) {
    made.unix_digits_ = 3 * static_cast<int>(unit - unix_formats.begin());
  } else if (contains_any(format, {"%Z"})) {
    return invalid(
        "--time-format: %Z is not read, since names such as CST have several meanings: "
        "write the letters themselves in the format, and give --zone");
  } else if (!format.empty() && !contains_any(format, {"%d", "%e", "%F", "%D", "%s"})) {
    return invalid(
        fmt::format("--time-format: {} is neither one of {} nor a pattern with a day in "
                    "it, such as '%d.%m.%Y %H:%M'",
                    quote(format), fmt::join(unix_formats, ", ")));
  } else if (contains_any(format, {"%I"}) != contains_any(format, {"%p"})) {
    return invalid("--time-format: the hours of a 12-hour clock, %I, go with AM or PM, %p");
  }
  made.format_ = std::move(format);
  return made;
}

Result<Timestamp> TimeFormat::read(std::string_view text) const {
  if (unix_digits_ >= 0) return read_unix(text);
  if (format_.empty()) {
    const auto written = parse_written_time(text);
    if (!written) return invalid(written.error().message() + "; " + flag_that_reads(text));
    return written->states_zone ? written->time : in_zone(text, written->time);
  }

  // Whole seconds come first, since milliseconds overflow in a year that is far enough away.
  const std::string input(text);
  std::chrono::sys_seconds seconds;
  Timestamp time;
  if (!cctz::parse(format_, input, {}, &seconds) || seconds > latest_time ||
      seconds < std::chrono::sys_days(std::chrono::year(0) / 1 / 1) ||
      !cctz::parse(format_, input, {}, &time)) {
    return invalid(fmt::format("{} is not a time in the format {}", quote(text), quote(format_)));
  }
  return format_has_zone_ ? time : in_zone(text, time);
}

Result<Timestamp> TimeFormat::read_unix(std::string_view text) const {
  // Moves the decimal point to just after the milliseconds, and cuts there.
  const std::size_t point = std::min(text.find('.'), text.size());
  std::string digits = fmt::format("000000{}{}000", text.substr(0, point),
                                   text.substr(std::min(point + 1, text.size())));
  const bool numeric = point > 0 && std::ranges::all_of(digits, is_digit);
  digits.resize(point + 9 - unix_digits_);
  const auto count = parse_unsigned(digits);
  if (!numeric || !count || *count > std::uint64_t{1} << 48) {
    return invalid(fmt::format("{} is not a time in the format {}", quote(text), format_));
  }
  return Timestamp(std::chrono::milliseconds(*count));
}

Result<Timestamp> TimeFormat::in_zone(std::string_view text, Timestamp as_if_utc) const {
  using Lookup = cctz::time_zone::civil_lookup;
  const auto seconds = std::chrono::floor<std::chrono::seconds>(as_if_utc);
  const Lookup found = zone_.lookup(cctz::civil_second() + seconds.time_since_epoch().count());
  if (found.kind == Lookup::SKIPPED) {
    return invalid(
        fmt::format("{} never came in {}, where the clocks went forward; is --zone right?",
                    quote(text), zone_.name()));
  }
  if (found.kind == Lookup::REPEATED && repeated_ == Repeated::refuse) {
    return invalid(fmt::format("{} came twice in {}, at {} and {}; choose with --repeated-hour",
                               quote(text), zone_.name(), format_time(found.pre),
                               format_time(found.post)));
  }
  return (repeated_ == Repeated::later ? found.post : found.pre) + (as_if_utc - seconds);
}

Look TimeFormat::look_at(std::string_view cell) const {
  // Small numbers are times too, in 1970.
  constexpr Timestamp believable = std::chrono::sys_days(std::chrono::year(1980) / 1 / 1);
  if (read(cell).value_or(Timestamp()) > believable ||
      parse_time(cell).value_or(Timestamp()) > believable) {
    return Look::strong;
  }
  // Another notation: "14.03.2021", "1614834367", "Mar 4 2021".
  constexpr std::string_view names =
      " jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun";
  const auto digits = std::ranges::count_if(cell, is_digit);
  if (digits < 4 || cell.size() >= 32 || cell.find_first_of("\t;|") != cell.npos) return Look::no;
  const auto marks = std::ranges::count_if(cell, [](char c) { return !is_digit(c); });
  const bool numeric =
      is_digit(cell[0]) && (digits >= 8 || marks >= 2) && !contains_any(cell, {","});
  const bool worded =
      contains_any(names, {" " + to_lower(cell.substr(0, 3))}) && contains_any(cell, {" "});
  return numeric || worded ? Look::strong : Look::no;
}

ColumnQuery TimeFormat::query(std::string column, std::string key) const {
  return {.column = std::move(column),
          .key = std::move(key),
          .contents = "times",
          .look = [this](std::string_view cell) { return look_at(cell); },
          .naming = name_of_times};
}

}  // namespace firn::input
