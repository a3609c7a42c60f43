#include "lib/driver/shared_call.hpp"

#include <algorithm>

#include "lib/platform/try.hpp"
#include "lib/store/foreign_workers.hpp"
#include "lib/store/group_commit.hpp"

namespace firn {
namespace {

Result<std::vector<Reply>> swap_together(GroupCommit& store,
                                         std::span<const Request* const> requests,
                                         Deadline deadline) {
  std::vector<GroupCommit::Change> changes;
  changes.reserve(requests.size());
  for (const Request* swap : requests)
    changes.push_back({swap->key, swap->expected, swap->desired});
  const auto outcomes = FIRN_TRY(store.swap_all(changes, deadline));
  std::vector<Reply> replies;
  replies.reserve(outcomes.size());
  for (const Result<Swap>& outcome : outcomes) {
    replies.push_back(outcome ? Reply{.won = *outcome == Swap::won} : Reply{outcome.error()});
  }
  return replies;
}

Result<std::vector<Reply>> hold_together(NodeTree& tree, std::span<const Request* const> requests,
                                         Deadline deadline) {
  std::vector<NodeWish> wishes;
  wishes.reserve(requests.size());
  for (const Request* hold : requests) wishes.push_back({hold->key, hold->desired, hold->owner});
  auto rivals = FIRN_TRY(hold_classic_nodes(tree, wishes, deadline));
  std::vector<Reply> replies;
  replies.reserve(rivals.size());
  for (auto& rival : rivals) replies.push_back({.value = std::move(rival)});
  return replies;
}

Result<Swap> swap_after_proposal(Store& store, const Request& swap, Deadline deadline) {
  const PulseProposal& proposal = swap.proposal.value();
  if (auto* chains = dynamic_cast<ChainedCommit*>(&store)) {
    return chains->swap_in_turn({pulse_key, proposal.expected, proposal.desired},
                                {swap.key, swap.expected, swap.desired}, deadline);
  }
  const Swap first = FIRN_TRY(store.swap(pulse_key, proposal.expected, proposal.desired, deadline));
  return first == Swap::won ? store.swap(swap.key, swap.expected, swap.desired, deadline) : first;
}

}  // namespace

bool only_reads(const Request& request) {
  return request.kind == Request::Kind::read || request.kind == Request::Kind::list ||
         request.kind == Request::Kind::now || request.kind == Request::Kind::directories ||
         request.kind == Request::Kind::pulse;
}

CallSharing::CallSharing(Store& store, const Request& first) : first_(first) {
  if (first.kind == Request::Kind::swap) {
    if (const auto* groups = dynamic_cast<GroupCommit*>(&store)) {
      largest_group_ = groups->largest_group();
    }
  } else if (first.kind == Request::Kind::hold_node &&
             dynamic_cast<BulkNodes*>(store.nodes()) != nullptr) {
    largest_group_ = BulkNodes::largest_group;
  }
}

bool CallSharing::admits(const Request& other) const {
  if (other.kind != first_.kind || other.proposal || first_.proposal) return false;
  if (largest_group_) return true;
  if (other.key != first_.key) return false;
  return only_reads(other) ||
         (other.kind == Request::Kind::swap && other.expected == first_.expected);
}

Result<std::vector<Reply>> perform_shared(Store& store, std::span<const Request* const> requests,
                                          Deadline deadline) {
  const Request& first = *requests.front();
  if (first.proposal) {
    const Swap outcome = FIRN_TRY(swap_after_proposal(store, first, deadline));
    return std::vector{Reply{.won = outcome == Swap::won}};
  }
  if (requests.size() > 1 && first.kind == Request::Kind::hold_node) {
    return hold_together(*store.nodes(), requests, deadline);
  }
  if (requests.size() > 1 && first.kind == Request::Kind::swap) {
    if (auto* groups = dynamic_cast<GroupCommit*>(&store)) {
      return swap_together(*groups, requests, deadline);
    }
  }
  std::vector<Reply> replies;
  replies.push_back(perform(store, first, deadline));
  // I2: the value that the others expect is gone for good, so they have lost.
  if (replies.front().won) replies.resize(requests.size());
  return replies;
}

Result<std::vector<Reply>> perform_watched(Store& store, PulseWatch& watch,
                                           std::span<const Request* const> requests,
                                           Deadline deadline) {
  std::optional<PulseAsk> ask;
  for (const Request* request : requests) {
    if (request->pulse) (ask ? *ask : ask.emplace()).merge(*request->pulse);
  }
  const Request& first = *requests.front();
  if (ask) ask->takes_proposal = requests.size() == 1 && first.pulse.value().takes_proposal;
  const bool writes = !only_reads(first);
  FIRN_TRY(watch.before_call(store, writes, first.proposal ? std::nullopt : ask, deadline));
  auto replies = FIRN_TRY(perform_shared(store, requests, deadline));
  if (std::ranges::all_of(replies, [](const Reply& each) { return each.error.has_value(); })) {
    return replies;
  }
  if (first.kind == Request::Kind::now) watch.note_time(replies.front().time);
  // A swap that has lost grants nothing, and a crowd of starters loses thousands.
  if (ask && writes) ask->fresh = ask->fresh && std::ranges::any_of(replies, &Reply::won);
  // I1: the store that a swap has reached is looked at before the swap counts.
  const PulseReading reading = FIRN_TRY(watch.after_call(store, writes, ask, deadline));
  for (Reply& reply : replies) reply.reading = reading;
  return replies;
}

}  // namespace firn
