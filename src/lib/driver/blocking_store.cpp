#include "lib/driver/blocking_store.hpp"

#include <thread>

#include "lib/driver/backoff.hpp"
#include "lib/platform/random.hpp"
#include "lib/platform/try.hpp"

namespace firn {

Result<BlockingStore> BlockingStore::open(const Options& options) {
  const auto address = FIRN_TRY(StoreAddress::from(options));
  auto connection = FIRN_TRY(Connection::open(address));
  return BlockingStore(std::move(connection), options.store_timeout);
}

BlockingStore::BlockingStore(std::shared_ptr<Connection> connection, Duration timeout)
    : connection_(std::move(connection)), timeout_(timeout) {}

Result<std::optional<std::string>> BlockingStore::read(std::string key) const {
  Reply reply = call_with_retries({Request::Kind::read, std::move(key)});
  if (reply.error) return *reply.error;
  return std::move(reply.value);
}

Result<std::vector<Record>> BlockingStore::list(std::string directory) const {
  Reply reply = call_with_retries({Request::Kind::list, std::move(directory)});
  if (reply.error) return *reply.error;
  return std::move(reply.records);
}

Result<std::vector<std::string>> BlockingStore::directories() const {
  Reply reply = call_with_retries({Request::Kind::directories});
  if (reply.error) return *reply.error;
  return std::move(reply.directories);
}

Result<Swap> BlockingStore::swap(std::string key, std::optional<std::string> expected,
                                 std::string desired) const {
  const Reply reply = connection_->call(
      {Request::Kind::swap, std::move(key), std::move(expected), std::move(desired)}, timeout_);
  if (reply.error) return *reply.error;
  return reply.won ? Swap::won : Swap::lost;
}

Reply BlockingStore::call_with_retries(const Request& request) const {
  for (int failures = 1;; ++failures) {
    Reply reply = connection_->call(request, timeout_);
    if (!reply.error || !reply.error->retry_after() || failures == open_attempts) return reply;
    std::this_thread::sleep_for(backoff(failures, open_backoff, Duration::max(), system_random()));
  }
}

}  // namespace firn
