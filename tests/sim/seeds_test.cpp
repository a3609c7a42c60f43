#include <gtest/gtest.h>

#include "tools/sim/campaign.hpp"

namespace firn::sim {
namespace {

void expect_clean(const Setup& setup, std::uint64_t seeds) {
  const Campaign campaign = run_campaign(setup, seeds, 1);
  EXPECT_EQ(campaign.runs, seeds);
  EXPECT_GT(campaign.tally.ids, 100 * seeds);
  EXPECT_EQ(campaign.failed_runs, 0U) << text_report(campaign);
}

TEST(Seeds, Generators) { expect_clean({}, 5000); }
TEST(Seeds, Sequences) { expect_clean({.scheme = Scheme::sequence}, 1500); }
TEST(Seeds, Clients) { expect_clean({.scheme = Scheme::clients}, 1500); }
TEST(Seeds, RestoredGenerators) { expect_clean({Scheme::firn, Scenario::restore}, 500); }
TEST(Seeds, RestoredSequences) { expect_clean({Scheme::sequence, Scenario::restore}, 500); }
TEST(Seeds, RestoredClients) { expect_clean({Scheme::clients, Scenario::restore}, 500); }
TEST(Seeds, FailedOverGenerators) { expect_clean({Scheme::firn, Scenario::fail_over}, 300); }
TEST(Seeds, FailedOverSequences) { expect_clean({Scheme::sequence, Scenario::fail_over}, 300); }
TEST(Seeds, FailedOverClients) { expect_clean({Scheme::clients, Scenario::fail_over}, 300); }
TEST(Seeds, ClonedGenerators) { expect_clean({Scheme::firn, Scenario::clones}, 50); }
TEST(Seeds, ClonedSequences) { expect_clean({Scheme::sequence, Scenario::clones}, 50); }
TEST(Seeds, ClonedClients) { expect_clean({Scheme::clients, Scenario::clones}, 50); }
TEST(Seeds, OneNode) { expect_clean({.nodes = 1}, 300); }
TEST(Seeds, FortyNodes) { expect_clean({.nodes = 40}, 20); }

TEST(Seeds, TheWholePoolAtOnce) {
  expect_clean({.scenario = Scenario::crashes, .nodes = most_nodes}, 1);
}

}  // namespace
}  // namespace firn::sim
