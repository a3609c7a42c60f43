#include "lib/text/time.hpp"

#include <cctz/civil_time.h>
#include <fmt/core.h>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  bool at_digit() const { return !done() && is_digit(rest_.front()); }
  bool valid() const { return valid_; }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void expect(std::string_view word) { valid_ = take(word) && valid_; }
  void skip_spaces() { rest_ = trim(rest_); }

  int number(int fewest_digits, int most_digits) {
    int value = 0;
    int digits = 0;
    for (; digits < most_digits && at_digit(); ++digits) {
      value = value * 10 + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    valid_ = valid_ && digits >= fewest_digits;
    return value;
  }

  // Digits past the third are cut, not rounded: a time stays in its own millisecond.
  int milliseconds() {
    int value = number(1, 1) * 100;
    value += number(0, 1) * 10;
    value += number(0, 1);
    while (at_digit()) number(1, 1);
    return value;
  }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

struct TimeOfDay {
  int hour = 0;
  int minute = 0;
  int second = 0;
  int millisecond = 0;
};

TimeOfDay scan_time_of_day(DateScanner& in) {
  TimeOfDay time;
  time.hour = in.number(1, 2);
  in.expect(":");
  time.minute = in.number(2, 2);
  if (in.take(":")) {
    time.second = in.number(2, 2);
    if (in.take(".") || in.take(",")) time.millisecond = in.milliseconds();
  }
  in.skip_spaces();
  const bool afternoon = in.take("pm");
  if (afternoon || in.take("am")) {
    const bool on_the_dial = time.hour >= 1 && time.hour <= 12;
    time.hour = on_the_dial ? time.hour % 12 + (afternoon ? 12 : 0) : 24;
  }
  return time;
}

// Empty if the offset is out of range.
std::optional<std::chrono::minutes> scan_zone(DateScanner& in) {
  if (in.take("z")) return std::chrono::minutes(0);
  if (!in.take("utc")) in.take("gmt");
  const bool west = in.take("-");
  if (!west && !in.take("+")) return std::chrono::minutes(0);
  const int hours = in.number(1, 2);
  const int minutes = in.take(":") || in.at_digit() ? in.number(2, 2) : 0;
  in.take(" utc");
  if (hours > 23 || minutes > 59) return std::nullopt;
  return std::chrono::minutes((hours * 60 + minutes) * (west ? -1 : 1));
}

Result<Timestamp> from_unix_milliseconds(std::string_view text, std::uint64_t number) {
  // As milliseconds these would lie before March 1973, or after the year 5000.
  constexpr std::uint64_t fewest = 100'000'000'000;
  constexpr std::uint64_t most = 1000 * fewest;
  if (number != 0 && number < fewest / 1000) {
    return invalid(quote(text) + " is not a time: write a date such as 2025-01-31");
  }
  if (number != 0 && number < fewest) {
    return invalid(fmt::format(
        "{} looks like Unix seconds, and a bare number is read as milliseconds: write {}000 or {}",
        number, number, format_time(Timestamp(std::chrono::seconds(number)))));
  }
  if (number >= most) {
    return invalid(quote(text) +
                   " is too large for Unix milliseconds: is it in micro- or nanoseconds?");
  }
  return Timestamp(std::chrono::milliseconds(number));
}

}  // namespace

Result<WrittenTime> parse_written_time(std::string_view text) {
  text = trim(text);
  if (const auto number = parse_unsigned(text)) {
    const Timestamp time = FIRN_TRY(from_unix_milliseconds(text, *number));
    return WrittenTime{time, true};
  }

  const std::string lower = to_lower(text);
  DateScanner in(lower);
  const int year = in.number(4, 4);
  const std::string_view separator = lower.size() > 4 && lower[4] == '/' ? "/" : "-";
  in.expect(separator);
  const int month = in.number(1, 2);
  in.expect(separator);
  const int day = in.number(1, 2);
  in.skip_spaces();
  const bool date_only = !in.take("t") && !in.at_digit();
  const TimeOfDay time = date_only ? TimeOfDay{} : scan_time_of_day(in);
  in.skip_spaces();
  const bool states_zone = !in.done();
  const auto offset = scan_zone(in);
  if (!in.valid() || !in.done()) {
    return invalid(quote(text) +
                   " is not a time: write the year first and a zone as an offset, as in 2025-01-31,"
                   " 2025-01-31 14:05 or 2025-01-31T14:05:09+01:00");
  }

  // Unix time has no leap second; it counts as the second before it.
  const int second = time.second == 60 ? 59 : time.second;
  const cctz::civil_second civil(year, month, day, time.hour, time.minute, second);
  if (!offset || civil.month() != month || civil.day() != day || civil.hour() != time.hour ||
      civil.minute() != time.minute || civil.second() != second) {
    return invalid(quote(text) + " is not a time: there is no such day, time of day or zone");
  }
  return WrittenTime{Timestamp(std::chrono::seconds(civil - cctz::civil_second()) - *offset +
                               std::chrono::milliseconds(time.millisecond)),
                     states_zone, date_only};
}

Result<Timestamp> parse_time(std::string_view text) {
  const WrittenTime written = FIRN_TRY(parse_written_time(text));
  return written.time;
}

std::string format_time(Timestamp time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const cctz::civil_second civil = cctz::civil_second() + seconds.time_since_epoch().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", civil.year(), civil.month(),
                     civil.day(), civil.hour(), civil.minute(), civil.second(),
                     (time - seconds).count());
}

}  // namespace firn
