// Every network store, against servers and networks that fail.
#include <csignal>
#include <latch>

#include "stores/fixture.hpp"
#include "stores/net/waiting.hpp"

namespace firn::test {
namespace {

sighandler_t sigpipe_handler() noexcept {
  struct sigaction action{};
  sigaction(SIGPIPE, nullptr, &action);
  return action.sa_handler;
}

const sighandler_t sigpipe_handler_at_start = sigpipe_handler();

class Faults : public StoreTest {
 protected:
  void SetUp() override {
    testing::internal::CaptureStderr();
    ASSERT_EQ(swap_outcome(*direct, key, {}, "old"), "won");
  }

  void TearDown() override {
    direct.reset();
    proxied.reset();
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << "the library must print nothing";
  }

  // A call that ignored its deadline would not end at all.
  void expect_every_call_to_give_up(Store& store, std::uint16_t port) const {
    const std::string address = "127.0.0.1:" + std::to_string(port);
    EXPECT_TRUE(failed_for_now(store.swap(key, "other", "new", within(100ms)), address));
    EXPECT_TRUE(failed_for_now(store.read(key, within(100ms)), address));
    EXPECT_TRUE(failed_for_now(store.list("directory", within(100ms)), address));
    EXPECT_TRUE(failed_for_now(store.now(within(100ms)), address));
    EXPECT_TRUE(failed_for_now(store.read(key, within(-1s)), address));
  }

  bool comes_to_read(Store& store, const std::string& value) const {
    return eventually([&] {
      const auto found = store.read(key, within(2s));
      return found && *found == value;
    });
  }

  Server& server = shared_server(GetParam());
  Proxy proxy{server.port()};
  std::unique_ptr<Store> direct = open_store(server.url());
  std::unique_ptr<Store> proxied = open_store(server.url_via({proxy.port()}));
  std::string key = fresh_name() + "/key";
};

TEST_P(Faults, AServerThatAcceptsAndSaysNothingCostsOnlyTheDeadline) {
  proxy.set_mode(Proxy::Mode::silent);
  expect_every_call_to_give_up(*proxied, proxy.port());
  proxy.set_mode(Proxy::Mode::pass);
  EXPECT_TRUE(comes_to_read(*proxied, "old"));
}

TEST_P(Faults, AServerThatFreezesCostsOnlyTheDeadline) {
  server.freeze();
  expect_every_call_to_give_up(*direct, server.port());
  server.thaw();
  EXPECT_TRUE(comes_to_read(*direct, "old"));
}

TEST_P(Faults, AWriteThatWonSurvivesACrashAndTheStoreReconnects) {
  ASSERT_EQ(swap_outcome(*direct, key, "old", "new"), "won");
  server.kill();
  expect_every_call_to_give_up(*direct, server.port());
  server.start();
  EXPECT_TRUE(comes_to_read(*direct, "new"));
}

TEST_P(Faults, AConnectionThatWasClosedWhileIdleCostsNoFailedSwap) {
  ASSERT_EQ(value_of(*proxied, key), "old");
  proxy.set_mode(Proxy::Mode::cut);
  proxy.set_mode(Proxy::Mode::pass);
  EXPECT_EQ(swap_outcome(*proxied, key, "old", "new"), "won");
}

// Sent again, it would be reported as lost although it was applied.
TEST_P(Faults, ASwapWhoseReplyIsLostIsUnknownAndIsNotSentAgain) {
  ASSERT_EQ(value_of(*proxied, key), "old");
  proxy.cut_after(GetParam() == "etcd" ? "request_put" : "unheard");
  EXPECT_TRUE(failed_for_now(proxied->swap(key, "old", "unheard", patiently())));
  EXPECT_TRUE(comes_to_read(*proxied, "unheard"));
  EXPECT_EQ(proxy.matches(), 1);
}

TEST_P(Faults, ASwapWhoseReplyNeverComesIsUnknown) {
  ASSERT_EQ(value_of(*proxied, key), "old");
  proxy.set_mode(Proxy::Mode::drop_replies);
  EXPECT_TRUE(failed_for_now(proxied->swap(key + "2", {}, "new", within(200ms)), "no answer"));
}

TEST_P(Faults, AReadWhoseReplyIsLostIsSentAgain) {
  ASSERT_EQ(value_of(*proxied, key), "old");
  proxy.cut_after(GetParam() == "etcd" ? "kv/range" : key);
  EXPECT_EQ(value_of(*proxied, key), "old");
  EXPECT_GT(proxy.matches(), 1);
}

TEST_P(Faults, DeadAndSilentHostsDoNotStarveALiveOne) {
  proxy.set_mode(Proxy::Mode::silent);
  // Left to itself, ZooKeeper's library would stay with the silent one for 40 s.
  const std::string url = server.url_via({free_port(), proxy.port(), server.port()}) +
                          (GetParam() == "zookeeper" ? "?session_timeout=60s" : "");
  const auto outcome = open_store(url)->swap(key, "old", "new", within(4s));
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(*outcome, Swap::won);
}

TEST_P(Faults, ItMovesToAnotherHostWhenItsOwnFallsSilent) {
  const auto store = open_store(server.url_via({proxy.port(), server.port()}) +
                                (GetParam() == "zookeeper" ? "?session_timeout=2s" : ""));
  ASSERT_EQ(value_of(*store, key), "old");
  proxy.set_mode(Proxy::Mode::silent);
  EXPECT_TRUE(failed_for_now(store->read(key, within(100ms))));
  EXPECT_TRUE(comes_to_read(*store, "old"));
}

TEST_P(Faults, AnErrorNamesEveryHostAndNoPassword) {
  const Ports ports{free_port(), free_port()};
  const auto result =
      open_store(as_user(server.url_via(ports), "me:hunter2"))->read(key, patiently());
  for (const auto port : ports) {
    ASSERT_TRUE(failed_for_now(result, "127.0.0.1:" + std::to_string(port)));
  }
  EXPECT_THAT(result.error().message(), testing::Not(testing::HasSubstr("hunter2")));
}

TEST_P(Faults, SigpipeIsLeftAsTheProgramSetIt) {
  EXPECT_EQ(sigpipe_handler(), sigpipe_handler_at_start);
}

INSTANTIATE_TEST_SUITE_P(Stores, Faults, network_stores(), store_name);

// Name resolution goes this way.
TEST(FinishBy, LeavesACallThatBlocksBehindAtTheDeadline) {
  const auto release = std::make_shared<std::latch>(1);
  const auto blocked = [release] {
    release->wait();
    return 7;
  };
  EXPECT_EQ(finish_by(within(20ms), blocked), std::nullopt);
  release->count_down();
  EXPECT_EQ(finish_by(patiently(), blocked), 7);
}

template <typename Member>
void expect_to_outlive_the_leader() {
  Ensemble<Member> ensemble;
  Member& leader = ensemble.leader();
  Ports ports{leader.port()};
  for (std::size_t i = 0; i < ensemble.size; ++i) {
    if (&ensemble.member(i) != &leader) ports.push_back(ensemble.member(i).port());
  }
  const auto store = open_store(leader.url_via(ports));
  const auto follower = open_store(leader.url_via({ports.back()}));
  std::optional<std::string> value;
  for (int i = 0; i < 20; ++i) {
    ASSERT_EQ(swap_outcome(*store, "a/key", value, std::to_string(i)), "won");
    value = std::to_string(i);
    ASSERT_EQ(value_of(*follower, "a/key"), value);
  }

  leader.kill();
  ASSERT_TRUE(eventually([&] { return store->read("a/key", within(2s)).has_value(); }));
  EXPECT_EQ(swap_outcome(*store, "a/key", value, "after"), "won");

  // The last member has no majority.
  ensemble.leader().kill();
  EXPECT_TRUE(failed_for_now(store->swap("a/key", "after", "alone", within(500ms))));
}

TEST(Ensembles, EtcdOutlivesItsLeader) { expect_to_outlive_the_leader<EtcdServer>(); }
TEST(Ensembles, ZooKeeperOutlivesItsLeader) { expect_to_outlive_the_leader<ZooKeeperServer>(); }

}  // namespace
}  // namespace firn::test
