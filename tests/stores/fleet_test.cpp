// Very many generators on one store.
#include "stores/fleet.hpp"

#include <csignal>
#include <iostream>
#include <list>
#include <set>

#include "stores/fixture.hpp"
#include "support/calm_store.hpp"

namespace firn::test {
namespace {

using FullPool = StoreTest;

TEST_P(FullPool, AllOpenAtOnceAndTheNextIsRefused) {
  Options options = options_for(shared_url(GetParam()));
  // On ZooKeeper, the one in which each number also needs its node.
  options.namespace_name = "default";
  // So that no number comes free on a slow machine.
  options.reserve = 5min;
  options.open_timeout = 4min;
  make_calm(options);
  Fleet fleet(options, 1024);
  std::cout << "1,024 generators opened on " << GetParam() << " in " << fleet.time_to_open.count()
            << " s\n";
  std::set<std::uint64_t> numbers;
  std::set<Id> ids;
  for (auto& generator : fleet.generators) {
    ASSERT_TRUE(succeeded(generator));
    numbers.insert(number_of(*generator));
    ids.insert(generator->next().value());
  }
  EXPECT_EQ(numbers.size(), 1024);
  EXPECT_EQ(ids.size(), 1024);
  EXPECT_TRUE(failed(Generator::open(options), ErrorCode::no_free_worker));
}

INSTANTIATE_TEST_SUITE_P(Stores, FullPool, all_stores(), store_name);

TEST(PgBouncerInTransactionMode, CarriesHundredsOfProcessesOnFiveConnections) {
  constexpr std::size_t count = 250;
  auto& database = shared<PostgresServer>();
  drop_records(database);
  const PgBouncer bouncer(database);
  std::list<Process> clients;
  while (clients.size() < count) {
    clients.emplace_back(Arguments{FIRN_POOLED_CLIENT, bouncer.url(), "pooled"});
  }
  std::set<std::string> numbers;
  std::set<std::string> ids;
  for (auto& client : clients) {
    ASSERT_TRUE(eventually([&] { return !client.running() || !client.out().empty(); }, 2min));
    const auto lines = lines_of(client.out());
    ASSERT_EQ(lines.size(), 2) << client.err();
    numbers.insert(lines[0]);
    ids.insert(lines[1]);
  }
  EXPECT_EQ(numbers.size(), count);
  EXPECT_EQ(ids.size(), count);

  for (auto& client : clients) client.signal(SIGTERM);
  for (auto& client : clients) EXPECT_EQ(client.wait().status, 0) << client.err();
}

}  // namespace
}  // namespace firn::test
