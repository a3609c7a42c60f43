// The store's identity on every real store.
#include <future>

#include "stores/fixture.hpp"

namespace firn::test {
namespace {

using Identity = StoreTest;

TEST_P(Identity, IsOneForAllWritersAndAnotherPinWritesNothing) {
  Options options = options_for(shared_url(GetParam()));
  options.store_timeout = 30s;
  const TempDir directory;
  // A state directory of its own gives each a connection of its own.
  const auto id_seen_by = [&](const char* host) {
    Options own = options;
    own.state_dir = directory / host;
    return Generator::open(own).value().status().store_id;
  };
  auto first = std::async(std::launch::async, id_seen_by, "a");
  const std::string id = id_seen_by("b");
  EXPECT_THAT(id, testing::SizeIs(32));
  EXPECT_EQ(first.get(), id);

  options.namespace_name = fresh_name();
  options.store_id = std::string(32, '0');
  EXPECT_TRUE(failed_for_good(Generator::open(options), "has the identity " + id));
  EXPECT_EQ(value_of(*open_store(options.store), options.namespace_name + "/namespace"), "(none)");
  options.store_id = id;
  EXPECT_TRUE(succeeded(Generator::open(options).value().next()));
}

INSTANTIATE_TEST_SUITE_P(Stores, Identity, all_stores(), store_name);

}  // namespace
}  // namespace firn::test
