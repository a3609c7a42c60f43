#include "tools/audit/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lib/text/strings.hpp"
#include "tools/audit/cause.hpp"

namespace firn::audit {
namespace {

constexpr std::string_view rounding_doubt =
    "a double holds every id of the file exactly, so they may have gone through one";

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string place_text(const Report& report, const Place& place) {
  return fmt::format("{}:{}", printable(report.files[place.file].name), place.line);
}

std::string and_more(std::uint64_t count, std::size_t listed) {
  if (count == listed) return {};
  return fmt::format("  and {} more; --limit lists more\n", with_commas(count - listed));
}

std::string files_text(const Report& report) {
  std::string text;
  for (const auto& [name, reading, ids] : report.files) {
    text += fmt::format("{}: {} ({}", printable(name), counted(ids, "id"), reading.format);
    if (!reading.column.empty()) text += ", column " + quote(reading.column);
    if (reading.header_lines > 0) text += fmt::format(", below line {}", reading.header_lines);
    text += ")\n";
  }
  return text;
}

std::string duplicates_text(const Report& report) {
  if (report.duplicates == 0) return {};
  std::string text = "\nDuplicates:\n";
  for (const Duplicate& duplicate : report.listed) {
    text +=
        fmt::format("  {} appears {} times\n    at", duplicate.text, with_commas(duplicate.count));
    for (const Place& place : duplicate.places) text += " " + place_text(report, place);
    if (duplicate.count > duplicate.places.size()) text += " and later";
    if (const auto& decoded = duplicate.decoded) {
      text += "\n    " + format_time(decoded->time);
      for (const auto& [name, value] : decoded->fields) text += fmt::format(", {} {}", name, value);
    }
    text += fmt::format("\n    likely cause: {}\n", explain(duplicate.cause));
    if (duplicate.maybe_rounded) text += fmt::format("    or rounding: {}\n", rounding_doubt);
  }
  return text + and_more(report.duplicates, report.listed.size());
}

std::string findings_text(const Report& report, const Findings& findings, std::string_view title) {
  if (findings.count == 0) return {};
  std::string text = fmt::format("\n{}:\n", title);
  for (const auto& [place, value, reason] : findings.listed) {
    text += fmt::format("  {}: {}{}\n", place_text(report, place),
                        value.empty() ? "" : "\"" + value + "\" ", reason);
  }
  return text + and_more(findings.count, findings.listed.size());
}

std::string workers_text(const Report& report, std::size_t most) {
  if (report.workers.empty()) return {};
  // Those with duplicates are the last to be left out.
  std::vector<WorkerCount> shown = report.workers;
  std::ranges::sort(shown, {}, [](const WorkerCount& count) {
    return std::pair(count.duplicates == 0, count.worker);
  });
  shown.resize(std::min(shown.size(), most));
  std::ranges::sort(shown, {}, &WorkerCount::worker);

  std::string text =
      fmt::format("\nIds for each worker, assuming the layout {}:\n", report.layout.to_string());
  text += fmt::format("  {:>7}  {:>13}  {:>11}\n", "worker", "ids", "duplicates");
  for (const auto& [worker, ids, duplicates] : shown) {
    text +=
        fmt::format("  {:>7}  {:>13}  {:>11}\n", worker, with_commas(ids), with_commas(duplicates));
  }
  if (report.unattributed > 0) {
    text += fmt::format("  {:>7}  {:>13}\n", "unknown", with_commas(report.unattributed));
  }
  return text + and_more(report.workers.size(), shown.size());
}

std::string verdict_text(const Report& report) {
  std::string text = fmt::format(
      "\n{}, {}", counted(report.ids, "id"),
      report.duplicates == 0 ? "no duplicates" : counted(report.duplicates, "duplicate"));
  if (report.duplicates > 0) text += fmt::format(" ({} distinct)", with_commas(report.distinct));
  if (report.negative > 0) text += fmt::format("; {} negative", with_commas(report.negative));

  std::vector<std::string> left_out;
  if (report.rounded.count > 0) left_out.push_back(counted(report.rounded.count, "rounded value"));
  if (report.bad.count > 0) left_out.push_back(counted(report.bad.count, "bad value"));
  if (report.nulls.count > 0) left_out.push_back(counted(report.nulls.count, "null"));
  if (!left_out.empty()) text += fmt::format("; not checked: {}", fmt::join(left_out, ", "));
  return text + ".\n";
}

/// `text` has been through printable(), so it is UTF-8.
std::string json_string(std::string_view text) { return input::json_quoted(text).value_or("null"); }

template <typename Items, typename Write>
std::string json_array(const Items& items, Write write) {
  std::string out = "[";
  for (const auto& item : items) {
    if (out.size() > 1) out += ',';
    out += write(item);
  }
  return out + ']';
}

std::string place_members(const Report& report, const Place& place) {
  return fmt::format(R"("file":{},"line":{})",
                     json_string(printable(report.files[place.file].name)), place.line);
}

std::string duplicate_json(const Report& report, const Duplicate& duplicate) {
  const auto& decoded = duplicate.decoded;
  return fmt::format(
      R"({{"id":{},"count":{},"places":{},"decoded":{},"cause":"{}","explanation":"{}",)"
      R"("maybe_rounded":{}}})",
      json_string(duplicate.text), duplicate.count,
      json_array(duplicate.places,
                 [&](const Place& place) { return "{" + place_members(report, place) + "}"; }),
      decoded ? decoded->to_json() : "null", to_string(duplicate.cause), explain(duplicate.cause),
      duplicate.maybe_rounded);
}

std::string findings_json(const Report& report, const Findings& findings, std::string_view name) {
  return fmt::format(R"("{0}":{1},"{0}_listed":{2})", name, findings.count,
                     json_array(findings.listed, [&](const Findings::Item& item) {
                       return fmt::format(R"({{{},"value":{},"reason":{}}})",
                                          place_members(report, item.place),
                                          json_string(item.value), json_string(item.reason));
                     }));
}

std::string file_json(const FileSummary& file) {
  return fmt::format(R"({{"name":{},"format":"{}","column":{},"header_lines":{},"ids":{}}})",
                     json_string(printable(file.name)), file.reading.format,
                     json_string(printable(file.reading.column)), file.reading.header_lines,
                     file.ids);
}

std::string worker_json(const WorkerCount& count) {
  return fmt::format(R"({{"worker":{},"ids":{},"duplicates":{}}})", count.worker, count.ids,
                     count.duplicates);
}

}  // namespace

std::string format_text(const Report& report, std::size_t most_workers) {
  return files_text(report) + workers_text(report, most_workers) +
         findings_text(report, report.nulls, "Rows without an id") +
         findings_text(report, report.bad, "Bad values") +
         findings_text(report, report.rounded,
                       "Rounded values (export the column again, as text)") +
         duplicates_text(report) + verdict_text(report);
}

std::string format_json(const Report& report) {
  return fmt::format(
      R"({{"ids":{},"distinct":{},"duplicates":{},"duplicates_listed":{},{},{},{},)"
      R"("layout":{},"workers":{},"unattributed":{},"files":{},"negative":{}}})"
      "\n",
      report.ids, report.distinct, report.duplicates,
      json_array(report.listed, [&](const auto& each) { return duplicate_json(report, each); }),
      findings_json(report, report.rounded, "rounded"), findings_json(report, report.bad, "bad"),
      findings_json(report, report.nulls, "nulls"), json_string(report.layout.to_string()),
      json_array(report.workers, worker_json), report.unattributed,
      json_array(report.files, file_json), report.negative);
}

}  // namespace firn::audit
