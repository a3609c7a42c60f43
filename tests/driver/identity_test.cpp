#include <filesystem>

#include <firn/generator.hpp>
#include <firn/namespace.hpp>
#include <firn/sequence.hpp>

#include "lib/driver/blocking_store.hpp"
#include "lib/store/store_identity.hpp"
#include "support/check.hpp"
#include "support/files.hpp"
#include "support/heard_events.hpp"
#include "support/memory_store.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class StoreIdentity : public testing::Test {
 protected:
  StoreIdentity() {
    options.reserve = 200ms;
    options.timeout = 60s;
    options.state_dir = directory.path();
    options.on_event = heard.handler();
  }

  std::string stored_id() const {
    return IdentityRecord::decode(store.records().at(identity_key)).value().id;
  }
  static MemoryStore::Records another_store(std::vector<std::string> replaces = {}) {
    return {{identity_key, IdentityRecord{std::string(32, 'a'), std::move(replaces)}.encode()}};
  }
  bool hears(Alarm alarm, const char* changes) const {
    return eventually([&] { return heard.changes_of(alarm) == changes; });
  }

  MemoryStore store;
  TempDir directory;
  HeardEvents heard;
  Options options = store.options();
};

TEST_F(StoreIdentity, IsMadeOnceByTheFirstWriter) {
  EXPECT_TRUE(succeeded(Namespace::open(options).value().workers()));
  EXPECT_TRUE(succeeded(Sequences::open(options).value().list()));
  EXPECT_EQ(store.writes(), 0U);
  EXPECT_TRUE(std::filesystem::is_empty(directory.path()));

  const std::string id = Generator::open(options).value().status().store_id;
  EXPECT_EQ(id, stored_id());
  EXPECT_EQ(Generator::open(options).value().status().store_id, id);
  EXPECT_EQ(heard.changes_of(Alarm::store_changed), "");
  const MemoryStore second;
  EXPECT_NE(Generator::open(second.options()).value().status().store_id, id);
}

TEST_F(StoreIdentity, IsGainedByAStoreThatHadNone) {
  const Id before = Generator::open(store.options()).value().next().value();
  MemoryStore::Records older = store.records();
  older.erase(identity_key);
  store.restore(older);
  Generator generator = Generator::open(options).value();
  EXPECT_GT(generator.next().value(), before);
  EXPECT_EQ(generator.status().store_id, stored_id());
  EXPECT_TRUE(generator.status().alarms.empty());
}

TEST_F(StoreIdentity, ASwapUnderARunningProcessIsAnAlarmUntilItIsAccepted) {
  Generator generator = Generator::open(options).value();
  const std::string first = stored_id();
  store.restore(another_store());
  ASSERT_TRUE(hears(Alarm::store_changed, "+"));
  EXPECT_EQ(generator.status().store_id, std::string(32, 'a'));
  EXPECT_THAT(generator.status().alarms, testing::Contains(testing::Field(
                                             &ActiveAlarm::message, HasSubstr("accept " + first))));
  EXPECT_TRUE(succeeded(generator.next()));

  store.restore(another_store({first}));
  EXPECT_TRUE(hears(Alarm::store_changed, "+-"));
}

TEST_F(StoreIdentity, AWipeBetweenRunsIsAnAlarmOnlyOnAHostThatKnewTheStore) {
  ASSERT_TRUE(succeeded(Generator::open(options)));
  store.restore({});
  ASSERT_TRUE(succeeded(Generator::open(options)));
  ASSERT_TRUE(succeeded(Generator::open(options)));
  EXPECT_EQ(heard.changes_of(Alarm::store_changed), "++");
  options.state_dir = directory / "another host";
  EXPECT_TRUE(Generator::open(options).value().status().alarms.empty());
}

TEST_F(StoreIdentity, PinningTheNewStoreAcceptsIt) {
  ASSERT_TRUE(succeeded(Generator::open(options)));
  store.restore(another_store());
  options.store_id = " " + std::string(32, 'A') + "\n";
  ASSERT_TRUE(succeeded(Generator::open(options)));
  options.store_id = "";
  ASSERT_TRUE(succeeded(Generator::open(options)));
  EXPECT_EQ(heard.changes_of(Alarm::store_changed), "");
}

TEST_F(StoreIdentity, APinRefusesAnotherStoreOrNoneAndWritesNothing) {
  options.store_id = std::string(32, 'b');
  for (const auto& records : {MemoryStore::Records(), another_store()}) {
    store.restore(records);
    const auto refused = [](const auto& result) {
      return failed(result, ErrorCode::store_unavailable, "store_id is bbbb");
    };
    EXPECT_TRUE(refused(Generator::open(options)));
    EXPECT_TRUE(refused(Namespace::open(options).value().init()));
    EXPECT_TRUE(refused(Sequences::open(options).value().create("orders", {})));
  }
  EXPECT_EQ(store.writes(), 0U);
  options.store_id = "production";
  EXPECT_TRUE(failed(Generator::open(options), ErrorCode::invalid_argument, "32 hex digits"));
}

TEST_F(StoreIdentity, APinIsCheckedAtEveryWrite) {
  store.restore(another_store());
  options.store_id = std::string(32, 'a');
  const BlockingStore client = BlockingStore::open(options).value();
  EXPECT_TRUE(succeeded(client.swap("a/b", {}, "1")));
  store.restore({});
  EXPECT_TRUE(failed(client.swap("a/b", {}, "2"), ErrorCode::store_unavailable, "no identity"));
  EXPECT_TRUE(store.records().empty());
}

TEST_F(StoreIdentity, APinnedGeneratorStopsOnAnotherStoreAndGoesOnWithItsOwn) {
  options.store_id = Generator::open(store.options()).value().status().store_id;
  Generator generator = Generator::open(options).value();
  const MemoryStore::Records own = store.records();
  store.restore(another_store());
  ASSERT_TRUE(eventually([&] { return !generator.status().ready; }));
  ASSERT_TRUE(hears(Alarm::store_changed, "+"));
  EXPECT_EQ(store.records(), another_store());
  store.restore(own);
  EXPECT_TRUE(succeeded(generator.next()));
  EXPECT_TRUE(hears(Alarm::store_changed, "+-"));
}

TEST_F(StoreIdentity, ADamagedOneIsAnAlarmAndIsNotReplaced) {
  store.restore({{identity_key, "firn=1 id=%22%0a replaces="}});
  const Status status = Generator::open(options).value().status();
  EXPECT_EQ(status.store_id, "");
  EXPECT_THAT(status.alarms.at(0).message, HasSubstr("damaged"));
  EXPECT_EQ(store.records().at(identity_key), "firn=1 id=%22%0a replaces=");
}

TEST_F(StoreIdentity, ASplitIsOneAlarmForManySequences) {
  Sequences sequences = Sequences::open(options).value();
  store.set_split("a second table");
  for (const char* name : {"a", "b", "c"}) {
    ASSERT_TRUE(succeeded(sequences.create(name, {})));
    ASSERT_TRUE(succeeded(sequences.get(name).value().next()));
  }
  store.set_split({});
  ASSERT_TRUE(succeeded(sequences.create("d", {})));
  ASSERT_TRUE(succeeded(sequences.close()));
  EXPECT_EQ(heard.changes_of(Alarm::store_split), "+-");
}

}  // namespace
}  // namespace firn::test
