#include "lib/driver/connection.hpp"

#include <algorithm>
#include <vector>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/per_process.hpp"
#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/built_in_stores.hpp"
#include "lib/text/strings.hpp"

namespace firn {
namespace {

struct OpenConnections {
  std::mutex mutex;
  std::vector<std::pair<StoreAddress, std::weak_ptr<Connection>>> entries;
};

OpenConnections& open_connections() {
  static auto& connections = *new PerProcess<OpenConnections>;
  return connections.get([] { return std::make_unique<OpenConnections>(); });
}

bool only_reads(const Request& request) {
  return request.kind == Request::Kind::read || request.kind == Request::Kind::list ||
         request.kind == Request::Kind::now;
}

}  // namespace

Result<StoreAddress> StoreAddress::from(const Options& options) {
  if (options.store.empty()) {
    return invalid(
        "no store is set, and ids are unique only among the generators that share one: set store, "
        "for example to sqlite:/var/lib/firn/firn.db");
  }
  if (options.store_timeout.count() <= 0) return invalid("store_timeout must be more than 0");
  StoreAddress address{
      options.store_factory,
      {options.store, {}, options.store_ca, options.store_cert, options.store_key}};
  if (address.factory == nullptr) {
    const auto factory = FIRN_TRY(built_in_store_factory(options.store));
    address.factory = factory;
  }
  if (!options.store_password_file.empty()) {
    auto password = read_secret_file(options.store_password_file);
    if (!password) return password.error().with_context("store_password_file");
    address.config.password = std::move(*password);
  }
  return address;
}

Result<std::shared_ptr<Connection>> Connection::open(const StoreAddress& address) {
  OpenConnections& open = open_connections();
  const std::lock_guard lock(open.mutex);
  std::erase_if(open.entries, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [known, weak] : open.entries) {
    if (known != address) continue;
    if (auto connection = weak.lock()) return connection;
  }
  auto store = FIRN_TRY(address.factory(address.config));
  auto connection = std::make_shared<Connection>(std::move(store));
  open.entries.emplace_back(address, connection);
  return connection;
}

Connection::Connection(std::unique_ptr<Store> store)
    : store_(std::move(store)),
      has_nodes_(store_->nodes() != nullptr),
      group_commit_(dynamic_cast<GroupCommit*>(store_.get())),
      thread_(start_thread("firn-store", [this] { run(); })) {}

Connection::~Connection() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Connection::submit(Request request, Duration timeout, Completion done) {
  enqueue({std::move(request), timeout, std::move(done)});
}

Reply Connection::call(Request request, Duration timeout) {
  return await({std::move(request), timeout});
}

void Connection::with_store(const std::function<void(Store&)>& work) {
  const Reply reply = await({.work = &work});
  if (reply.error) throw std::runtime_error(reply.error->message());
}

void Connection::enqueue(Job job) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(job));
  changed_.notify_one();
}

Reply Connection::await(Job job) {
  std::mutex mutex;
  std::condition_variable answered;
  std::optional<Reply> answer;
  job.done = [&](Reply reply) {
    const std::lock_guard lock(mutex);
    answer = std::move(reply);
    answered.notify_one();
  };
  enqueue(std::move(job));
  std::unique_lock lock(mutex);
  answered.wait(lock, [&] { return answer.has_value(); });
  return std::move(*answer);
}

void Connection::run() {
  while (await_job()) {
    const BackgroundTask task;
    execute(take_first());
  }
  // A client may write to its socket as it closes; this thread is the one with SIGPIPE blocked.
  const BackgroundTask task;
  store_.reset();
}

// False once the connection is closing.
bool Connection::await_job() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
  return !stopping_;
}

Connection::Job Connection::take_first() {
  const std::lock_guard lock(mutex_);
  Job job = std::move(queue_.front());
  queue_.pop_front();
  return job;
}

void Connection::execute(Job job) {
  if (job.work != nullptr) {
    const auto done = no_throw([&] { return (*job.work)(*store_), Result<void>(); });
    job.done(done ? Reply{} : Reply{done.error()});
    return;
  }

  // One read answers all that were asked before it began, so a thousand starters list once; and
  // where the store can do it, one commit serves every swap that is waiting.
  const bool grouped = job.request.kind == Request::Kind::swap && group_commit_ != nullptr;
  std::vector<Job> jobs = take_queued([&](const Request& other) {
    return other.kind == job.request.kind &&
           (grouped || (only_reads(other) && other.key == job.request.key));
  });
  const Duration timeout = job.timeout;
  jobs.insert(jobs.begin(), std::move(job));

  const Deadline start = Deadline::clock::now();
  std::vector<Swap> outcomes;
  Reply reply = grouped ? commit_together(jobs, start + timeout, outcomes)
                        : perform(*store_, jobs.front().request, start + timeout);
  if (reply.error && reply.error->retry_after() && Deadline::clock::now() - start >= timeout / 2) {
    for (Job& queued : take_queued([](const Request&) { return true; })) {
      jobs.push_back(std::move(queued));
    }
  }
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (i < outcomes.size()) reply.won = outcomes[i] == Swap::won;
    jobs[i].done(reply);
  }
}

std::vector<Connection::Job> Connection::take_queued(
    const std::function<bool(const Request&)>& wanted) {
  const std::lock_guard lock(mutex_);
  const auto stays = [&](const Job& job) { return job.work != nullptr || !wanted(job.request); };
  const auto first = std::stable_partition(queue_.begin(), queue_.end(), stays);
  std::vector<Job> taken(std::make_move_iterator(first), std::make_move_iterator(queue_.end()));
  queue_.erase(first, queue_.end());
  return taken;
}

Reply Connection::commit_together(const std::vector<Job>& jobs, Deadline deadline,
                                  std::vector<Swap>& outcomes) {
  auto committed = no_throw([&] {
    std::vector<GroupCommit::Change> changes;
    changes.reserve(jobs.size());
    for (const Job& job : jobs) {
      changes.push_back({job.request.key, job.request.expected, job.request.desired});
    }
    return group_commit_->swap_all(changes, deadline);
  });
  if (!committed) return {committed.error()};
  outcomes = std::move(*committed);
  return {};
}

}  // namespace firn
