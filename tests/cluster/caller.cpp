#include "cluster/caller.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "lib/id/geometry.hpp"
#include "server/http_client.hpp"
#include "support/eventually.hpp"

namespace firn::test {

Ledger::~Ledger() {
  EXPECT_FALSE(ids_.empty());
  std::sort(ids_.begin(), ids_.end());
  const auto repeat = std::adjacent_find(ids_.begin(), ids_.end());
  EXPECT_TRUE(repeat == ids_.end()) << "the id " << *repeat << " was issued twice";
  std::cout << "checked: " << faults_ << " faults, " << requests_ << " requests, " << ids_.size()
            << " ids\n";
}

void Ledger::keep(const std::vector<std::uint64_t>& ids, std::uint64_t requests) {
  ids_.insert(ids_.end(), ids.begin(), ids.end());
  requests_ += requests;
}

Caller::Caller(Ledger& ledger, std::string address, Order order)
    : ledger_(ledger), order_(order), thread_([this, to = std::move(address)] { run(to); }) {}

Caller::~Caller() {
  stopping_ = true;
  thread_.join();
  if (order_ == Order::rising) {
    const auto fall = std::adjacent_find(ids_.begin(), ids_.end(), std::greater_equal<>());
    EXPECT_TRUE(fall == ids_.end()) << fall[1] << " came after " << fall[0];
  }
  ledger_.keep(ids_, replies_ + failures_.size());
}

void Caller::run(const std::string& address) {
  HttpClient client(address);
  for (bool single = true; !stopping_; single = !single) {
    const HttpReply reply = single ? client.post("/v1/ids") : client.get("/v1/ids/batch?count=100");
    const auto ids = reply.status == 200 ? reply.ids() : std::vector<std::uint64_t>();
    {
      const std::lock_guard lock(mutex_);
      ids_.insert(ids_.end(), ids.begin(), ids.end());
      if (ids.empty()) failures_.push_back(fmt::format("{}: {}", reply.status, reply.body));
    }
    if (!ids.empty()) ++replies_;
    // Often enough to land in the same ticks as a rival would, and leaving the CPU to the servers.
    std::this_thread::sleep_for(std::chrono::milliseconds(ids.empty() ? 20 : 3));
  }
}

std::vector<std::uint64_t> Caller::ids() const {
  const std::lock_guard lock(mutex_);
  return ids_;
}

std::vector<std::string> Caller::failures() const {
  const std::lock_guard lock(mutex_);
  return failures_;
}

std::vector<std::uint64_t> Caller::await_replies(std::uint64_t count) const {
  const auto await = [this](std::uint64_t more) {
    const std::uint64_t wanted = replies_ + more;
    if (eventually([&] { return replies_ >= wanted; })) return;
    const std::vector<std::string> failed = failures();
    throw std::runtime_error("no ids are coming: " + (failed.empty() ? "" : failed.back()));
  };
  // A request that is under way belongs to the time before.
  await(2);
  const auto before = static_cast<std::ptrdiff_t>(ids().size());
  await(count);
  const std::lock_guard lock(mutex_);
  return {ids_.begin() + before, ids_.end()};
}

std::uint64_t worker_in(std::uint64_t id) {
  static const Geometry geometry{Layout()};
  return geometry.worker_of(id);
}

}  // namespace firn::test
