// The SQL stores on a primary and a replica that change roles.
#include "stores/fixture.hpp"

namespace firn::test {
namespace {

class Replication : public StoreTest {
 protected:
  ReplicatedSql& pair = GetParam() == "mysql"
                            ? static_cast<ReplicatedSql&>(shared<ReplicatedMariaDb>())
                            : shared<ReplicatedPostgres>();
  std::string key = fresh_name() + "/key";
};

TEST_P(Replication, NoWriteIsLostInSwitchoversAndFailOvers) {
  const auto store = open_store(pair.url());
  ASSERT_EQ(swap_outcome(*store, key, {}, "0"), "won");
  for (int i = 0; i < 4; ++i) {
    i % 3 == 0 ? pair.switch_over() : pair.fail_over();
    ASSERT_EQ(value_of(*store, key), std::to_string(i));
    ASSERT_TRUE(eventually([&] {
      return swap_outcome(*store, key, std::to_string(i), std::to_string(i + 1)) == "won";
    }));
  }
  EXPECT_EQ(
      pair.primary().sql("SELECT record_value FROM firn_records WHERE record_key = '" + key + "'"),
      "4");
}

INSTANTIATE_TEST_SUITE_P(Stores, Replication, testing::Values("mysql", "postgresql"), store_name);

}  // namespace
}  // namespace firn::test
