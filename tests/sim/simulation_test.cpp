#include <gmock/gmock.h>

#include "tools/sim/campaign.hpp"
#include "tools/sim/incidents.hpp"
#include "tools/sim/plan.hpp"

namespace firn::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::array all_schemes{Scheme::firn, Scheme::classic, Scheme::sequence, Scheme::tickets,
                                 Scheme::clients};

Tally tally_of(Scheme scheme, Scenario scenario) { return simulate({scheme, scenario}).tally; }

TEST(Simulation, ShippedCodeMeetsEveryFaultAndPassesEveryCheck) {
  Tally all;
  for (const Scheme scheme : {Scheme::firn, Scheme::sequence, Scheme::clients}) {
    for (const Scenario scenario :
         {Scenario::mixed, Scenario::restore, Scenario::fail_over, Scenario::clones}) {
      const bool is_main = scheme == Scheme::firn && scenario == Scenario::mixed;
      const Campaign campaign = run_campaign({scheme, scenario},
                                             is_main                         ? 40
                                             : scenario == Scenario::restore ? 8
                                                                             : 2,
                                             1);
      EXPECT_EQ(campaign.failed_runs, 0U) << text_report(campaign);
      all.add(campaign.tally);
    }
  }
  EXPECT_THAT(all.faults, testing::Each(testing::Gt(0U)));
}

TEST(Simulation, ARestoreMakesATicketServerRepeatItself) {
  EXPECT_GT(tally_of(Scheme::tickets, Scenario::restore).duplicates, 0U);
}

TEST(Simulation, AnIncidentAtTheVeryEndStillStrikes) {
  World world({.scenario = Scenario::calm});
  const Incident at_the_end{world.plan.length, Fault::leap_second};
  const Incident too_late{world.plan.length + 1ns, Fault::leap_second};
  schedule(world, at_the_end);
  schedule(world, too_late);
  world.scheduler.run_until(2 * world.plan.length);
  EXPECT_EQ(world.run.tally.faults.at(std::size_t(Fault::leap_second)), 1U);
}

TEST(Simulation, AReopenOnANumberReleasedInThisTickKeepsI5) {
  EXPECT_THAT(simulate({.seed = 657}).violations, testing::IsEmpty());
}

TEST(Simulation, SeedsVaryTheSettings) {
  int lanes = 0;
  int fixed = 0;
  int low_worker_bits = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const Plan plan = make_plan({.seed = seed});
    lanes += plan.options.lanes > 1 ? 1 : 0;
    fixed += plan.fixed_workers ? 1 : 0;
    low_worker_bits += plan.options.layout.fields().back().name == "worker" ? 1 : 0;
  }
  EXPECT_THAT((std::array{lanes, fixed, low_worker_bits}),
              testing::Each(testing::AllOf(testing::Gt(0), testing::Lt(40))));
}

TEST(Simulation, TheSameSeedGivesTheSameRunRecordedOrNot) {
  for (const Scheme scheme : all_schemes) {
    const Tally tally = simulate({.scheme = scheme, .seed = 9}).tally;
    EXPECT_EQ(simulate({.scheme = scheme, .seed = 9, .record = true}).tally, tally);
    EXPECT_NE(simulate({.scheme = scheme, .seed = 10}).tally.fingerprint, tally.fingerprint);
  }
}

TEST(Simulation, ThreadsDoNotChangeACampaign) {
  EXPECT_EQ(json_report(run_campaign({.scheme = Scheme::classic}, 9, 3)),
            json_report(run_campaign({.scheme = Scheme::classic}, 9, 1)));
}

TEST(Simulation, EverySchemeMeetsTheSameIncidentsAndLoad) {
  const Tally ours = tally_of(Scheme::firn, Scenario::mixed);
  const Tally theirs = tally_of(Scheme::tickets, Scenario::mixed);
  EXPECT_EQ(ours.requests, theirs.requests);
  for (const Fault fault : {Fault::crash, Fault::partition, Fault::clock_step_back}) {
    EXPECT_EQ(ours.faults.at(std::size_t(fault)), theirs.faults.at(std::size_t(fault)));
  }
}

TEST(Simulation, WithoutFaultsEverySchemeIsPerfect) {
  for (const Scheme scheme : all_schemes) {
    const Tally tally = tally_of(scheme, Scenario::calm);
    EXPECT_EQ(tally.duplicates, 0U) << name_of(scheme);
    EXPECT_EQ(tally.served, tally.requests) << name_of(scheme);
    EXPECT_EQ(tally.worst_time_error, 0s) << name_of(scheme);
  }
}

TEST(Simulation, ClassicRepeatsIdsWhereFirnDoesNot) {
  for (const Scenario scenario : {Scenario::partition, Scenario::pauses, Scenario::rollback}) {
    EXPECT_GT(tally_of(Scheme::classic, scenario).duplicates, 0U) << name_of(scenario);
    EXPECT_THAT(simulate({Scheme::firn, scenario}).violations, testing::IsEmpty());
  }
}

TEST(Simulation, TicketsStopWithTheirDatabaseAndFirnGoesOn) {
  EXPECT_NEAR(tally_of(Scheme::tickets, Scenario::outage).availability(), 0.7, 0.02);
  EXPECT_EQ(tally_of(Scheme::firn, Scenario::outage).availability(), 1);
  EXPECT_EQ(tally_of(Scheme::clients, Scenario::outage).availability(), 1);
}

TEST(Simulation, ALeapSecondCostsFirnNoRequest) {
  const Tally tally = tally_of(Scheme::firn, Scenario::leap_second);
  EXPECT_EQ(tally.availability(), 1);
  EXPECT_LE(std::chrono::abs(tally.worst_time_error - 1s), 2ms);
  EXPECT_LT(tally_of(Scheme::classic, Scenario::leap_second).availability(), 0.97);
}

}  // namespace
}  // namespace firn::sim
