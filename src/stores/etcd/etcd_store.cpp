#include <set>

#include <firn/stores.hpp>

#include "lib/platform/no_throw.hpp"
#include "lib/platform/try.hpp"
#include "stores/etcd/gateway.hpp"
#include "stores/net/key_range.hpp"

namespace firn {
namespace {

class EtcdStore final : public Store {
 public:
  explicit EtcdStore(const NetworkConfig& config)
      : prefix_("/" + (config.url.path.empty() ? "firn" : config.url.path) + "/"),
        gateway_(config, prefix_) {}

  Result<std::optional<std::string>> read(std::string_view key, Deadline deadline) override {
    auto reply = FIRN_TRY(gateway_.call(etcd::range_request(prefix_ + std::string(key)), deadline));
    if (reply.records.empty()) return std::nullopt;
    return std::move(reply.records.front().value);
  }

  Result<std::vector<Record>> list(std::string_view directory, Deadline deadline) override {
    const std::string path = prefix_ + std::string(directory);
    auto reply =
        FIRN_TRY(gateway_.call(etcd::range_request(path + '/', path + after_slash), deadline));
    for (auto& record : reply.records) record.key.erase(0, prefix_.size());
    return directly_in(directory, std::move(reply.records));
  }

  Result<std::vector<std::string>> directories(Deadline deadline) override {
    const std::string end = prefix_.substr(0, prefix_.size() - 1) + after_slash;
    const auto reply = FIRN_TRY(gateway_.call(etcd::keys_request(prefix_, end), deadline));
    std::set<std::string> names;
    for (const Record& record : reply.records) {
      const std::string_view key = std::string_view(record.key).substr(prefix_.size());
      names.emplace(key.substr(0, key.find('/')));
    }
    return std::vector(names.begin(), names.end());
  }

  Result<Swap> swap(std::string_view key, const std::optional<std::string>& expected,
                    std::string_view desired, Deadline deadline) override {
    // Even a lost transaction waits for the disk, and a crowd of starters loses thousands.
    const auto current = FIRN_TRY(read(key, deadline));
    if (current != expected) return Swap::lost;
    const auto reply = FIRN_TRY(
        gateway_.call(etcd::swap_request(prefix_ + std::string(key), expected, desired), deadline));
    return reply.succeeded ? Swap::won : Swap::lost;
  }

  Result<std::optional<StoreTime>> now(Deadline deadline) override {
    const auto reply = FIRN_TRY(gateway_.call(etcd::range_request(prefix_), deadline));
    if (!reply.date) return std::nullopt;
    return StoreTime{*reply.date, std::chrono::seconds(1)};
  }

 private:
  std::string prefix_;
  etcd::Gateway gateway_;
};

}  // namespace

Result<std::unique_ptr<Store>> etcd_store(const StoreConfig& config) {
  return no_throw([&]() -> Result<std::unique_ptr<Store>> {
    const auto checked =
        FIRN_TRY(NetworkConfig::from(config, {"etcd", {"etcd", "etcds"}, 2379, {"tls"}}));
    return std::make_unique<EtcdStore>(checked);
  });
}

}  // namespace firn
