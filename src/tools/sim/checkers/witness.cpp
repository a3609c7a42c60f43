#include "tools/sim/checkers/witness.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "lib/text/strings.hpp"

namespace firn::sim {
namespace {

// `label` is such as " ceiling=".
std::string_view field_of(std::string_view record, std::string_view label) {
  const std::size_t at = record.find(label);
  if (at == std::string_view::npos)
    throw std::logic_error(fmt::format("no{} in {}", label, record));
  record.remove_prefix(at + label.size());
  return record.substr(0, record.find(' '));
}

CounterWrite::Fields fields_of(std::string_view record) {
  return {parse_unsigned(field_of(record, " ceiling=")).value(),
          parse_unsigned(field_of(record, " revision=")).value(),
          std::string(field_of(record, " token="))};
}

bool is_namespace(std::string_view key) { return key.ends_with("/namespace"); }
bool is_the_stores_own(std::string_view key) { return key.starts_with("_store/"); }

// Empty for a sequence, of which a run has one.
std::optional<std::uint64_t> worker_in(std::string_view key) {
  return parse_unsigned(key.substr(key.rfind('/') + 1));
}

}  // namespace

Witness::Witness(std::size_t nodes, std::optional<OrderPromise> order, Checker::Complain complain)
    : complain_(std::move(complain)), liveness_(nodes, order.has_value(), complain_) {
  if (order) invariants_ = invariant_checkers(*order, complain_);
}

void Witness::found(std::string_view key, std::string_view value) {
  latest_writes_[worker_in(key).value_or(0)].after = fields_of(value);
}

void Witness::restored() {
  latest_writes_ = saved_writes_;
  std::erase_if(invariants_, [](const auto& checker) {
    return checker->name() == "I2" || checker->name() == "I3" || checker->name() == "I4";
  });
}

void Witness::cloned() {
  std::erase_if(invariants_, [](const auto& checker) { return checker->name() <= "I4"; });
}

std::optional<CounterWrite> Witness::applied(Actor writer, std::string_view key,
                                             std::string_view value) {
  if (is_the_stores_own(key)) return std::nullopt;
  if (is_namespace(key)) {
    const std::string layout = percent_decode(field_of(value, " layout=")).value();
    for (const auto& checker : invariants_) checker->on_layout_registered(layout);
    return std::nullopt;
  }

  const std::optional<std::uint64_t> worker = worker_in(key);
  CounterWrite& write = latest_writes_[worker.value_or(0)];
  write.counter = worker.value_or(0);
  write.previous_writer = std::exchange(write.writer, writer);
  write.before = std::exchange(write.after, fields_of(value));
  // A sequence takes a new token for every write; its claim lasts until another writer comes.
  write.renews = worker ? write.before.token == write.after.token : write.previous_writer == writer;
  if (!write.renews) write.claim_start = write.before.ceiling;
  write.writer_is_closing = closing_.contains(writer.process);
  for (const auto& checker : invariants_) checker->on_applied(write);
  return write;
}

void Witness::acknowledged(const CounterWrite& write) {
  for (const auto& checker : invariants_) checker->on_acknowledged(write);
  liveness_.on_acknowledged(write);
}

void Witness::unknown_outcome(Actor writer, std::string_view key, std::string_view value) {
  if (is_namespace(key) || is_the_stores_own(key)) return;
  const CounterWrite write{
      .writer = writer, .counter = worker_in(key).value_or(0), .after = fields_of(value)};
  for (const auto& checker : invariants_) checker->on_unknown_outcome(write);
}

Call Witness::begin_call(Actor caller, Duration now) {
  return {caller, now, highest_of_process_[caller.process], highest_of_all_};
}

SeenIds::Repeats Witness::issued(const Issue& issue) {
  for (const auto& checker : invariants_) checker->on_issued(issue);
  liveness_.on_issued(issue);
  std::uint64_t& highest = highest_of_process_[issue.call.caller.process];
  highest = std::max(highest, issue.last());
  highest_of_all_ = std::max(highest_of_all_, highest);

  const SeenIds::Repeats repeats = seen_.add(issue.first, issue.count, issue.step);
  if (repeats.count > 0) {
    complain_("duplicates", fmt::format("node {} issued {}, which had been issued before",
                                        issue.call.caller.node, repeats.lowest));
  }
  return repeats;
}

}  // namespace firn::sim
