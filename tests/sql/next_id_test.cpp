// firn.next_id() never repeats an id. The table `ids` has no key, so that a repeat would be
// counted.
#include <set>

#include "sql/shop.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr const char* locks_held =
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid();\n";

TEST(NextId, ServesCopyAndTriggersAndRisesWithTrueTimes) {
  const Shop shop;
  shop.install();
  shop.sql(
      "CREATE FUNCTION twin() RETURNS trigger LANGUAGE plpgsql AS "
      "'BEGIN INSERT INTO ids VALUES (firn.next_id(), 0); RETURN NULL; END';"
      "CREATE TRIGGER twin AFTER INSERT ON ids FOR EACH ROW WHEN (NEW.n = 1) EXECUTE FUNCTION "
      "twin();"
      "COPY ids (n) FROM stdin;\n1\n2\n\\.\n");
  EXPECT_EQ(shop.sql("SELECT string_agg(n::text, ' ' ORDER BY id) FROM ids"), "1 2 0");
  EXPECT_EQ(
      shop.sql(
          "WITH calls AS MATERIALIZED (SELECT n, clock_timestamp() AS before, firn.next_id() AS "
          "id, "
          "clock_timestamp() AS after FROM generate_series(1, 30000) n) "
          "SELECT count(*) FROM (SELECT *, lag(id) OVER (ORDER BY n) FROM calls) c WHERE id <= lag "
          "OR firn.id_time(id) NOT BETWEEN before - interval '2ms' AND after + interval '2ms'"),
      "0");
}

TEST(NextId, IsWhatLastvalGives) {
  for (const char* layout : {"--layout=twitter", "--layout=sonyflake", narrow_layout}) {
    const Shop shop;
    shop.install({layout});
    const Writers others(shop.url(), insert_some, 1);
    EXPECT_EQ(shop.sql("INSERT INTO ids (n) VALUES (1) RETURNING id \\gset\n"
                       "SELECT lastval() = :id; SELECT count(*) FROM generate_series(1, 3000) "
                       "WHERE firn.next_id() <> lastval()"),
              "t\n0")
        << layout;
  }
}

TEST(NextId, SpreadsOverShardsAtLowRates) {
  const Shop shop;
  shop.install();
  EXPECT_EQ(shop.sql("SELECT count(DISTINCT firn.next_id() % 4) FROM generate_series(1, 100) n "
                     "WHERE pg_sleep(0.002 + 0 * n) IS NOT NULL"),
            "4");
}

TEST(NextId, NeverRepeatsAmongSessionsThatRollBackAndAreCancelled) {
  const Shop shop;
  shop.install({narrow_layout});
  // The ids of work that is undone are kept too, since a caller may have seen them.
  shop.sql(R"(CREATE FUNCTION undone() RETURNS SETOF bigint LANGUAGE plpgsql AS $$
      DECLARE taken bigint[] := '{}';
      BEGIN
        BEGIN
          FOR i IN 1..200 LOOP taken := taken || firn.next_id(); END LOOP;
          RAISE division_by_zero;
        EXCEPTION WHEN query_canceled OR division_by_zero THEN
          RETURN QUERY SELECT unnest(taken);
        END;
      END $$)");
  Writers plain(shop.url(), insert_some, 4);
  Writers undoing(shop.url(), "INSERT INTO ids SELECT undone(), 0;\n", 2);
  std::string cancelled = "\\set ON_ERROR_STOP off\n";
  for (int i = 0; i < 100; ++i) {
    cancelled += "SET statement_timeout = " + std::to_string(2 + i % 5) +
                 "; INSERT INTO ids SELECT undone(), 0; SELECT count(firn.next_id()) FROM "
                 "generate_series(1, 9999);\n";
  }
  const Outcome outcome = psql(
      shop.url(), cancelled + "RESET statement_timeout; RESET statement_timeout;" + locks_held);
  EXPECT_THAT(outcome.err, HasSubstr("statement timeout"));
  EXPECT_THAT(outcome.out, testing::EndsWith("0\n"));
  await_more_rows(shop.url(), 20'000);
  EXPECT_TRUE(plain.undisturbed());
  EXPECT_TRUE(undoing.undisturbed());
  EXPECT_EQ(shop.repeats(), "0");
}

TEST(NextId, LeavesNoLockWhenItIsCancelledWhileItHoldsOne) {
  const Shop shop;
  // The third id waits for the next minute, with the lock held.
  shop.install({"--layout=time=30,worker=4,sequence=1,tick=60s,epoch=2020-01-01", "--reserve=10m",
                "--max-skew=2m"});
  Process caller(
      {"psql", "-XqAt", shop.url()}, {},
      std::string("BEGIN; SAVEPOINT a; SELECT count(firn.next_id()) FROM generate_series(1, 99);\n"
                  "ROLLBACK TO a;") +
          locks_held);
  wait_for("the lock's holder", [&] {
    return shop.sql(
               "SELECT pg_cancel_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) "
               "WHERE locktype = 'advisory' AND datname = current_database()") == "t";
  });
  const Outcome outcome = caller.wait();
  EXPECT_THAT(outcome.err, HasSubstr("canceling statement"));
  EXPECT_EQ(outcome.out, "0\n");
}

TEST(NextId, ALongTransactionBlocksNobody) {
  const Shop shop;
  shop.install({narrow_layout});
  // The inner psql runs to its end while the outer transaction is open.
  EXPECT_EQ(shop.sql(std::string("BEGIN ISOLATION LEVEL SERIALIZABLE;") + insert_some + locks_held +
                     "\\! psql -XqAt " + shop.url() +
                     " -c 'INSERT INTO ids (n) SELECT generate_series(1, 500)'\n" + insert_some +
                     "COMMIT; SELECT count(DISTINCT id) FROM ids"),
            "0\n540");
}

TEST(NextId, NeverRepeatsWhileItsWorkerIsReplaced) {
  const Shop shop;
  shop.install({narrow_layout});
  Writers writers(shop.url(), insert_some, 4);
  for (int round = 0; round < 3; ++round) {
    await_more_rows(shop.url(), 500);
    shop.install({narrow_layout, "--new-worker"});
  }
  await_more_rows(shop.url(), 500);
  EXPECT_TRUE(writers.undisturbed());
  EXPECT_EQ(shop.repeats(), "0");
  EXPECT_EQ(shop.sql("SELECT count(DISTINCT firn.id_worker(id)) FROM ids"), "4");
}

TEST(NextId, NeverRepeatsThroughPgBouncerInTransactionMode) {
  const PgBouncer pooler(shared_postgres());
  const Outcome installed = run_firn(
      {"sql", "install", narrow_layout, "--database", pooler.url(), "--store", pooler.url()});
  ASSERT_EQ(installed.status, 0) << installed.err;
  query(pooler.url(), "CREATE TABLE ids (id bigint DEFAULT firn.next_id(), n int)");
  Writers writers(pooler.url(), insert_some, 20);
  await_more_rows(pooler.url(), 10'000);
  EXPECT_TRUE(writers.undisturbed());
  EXPECT_EQ(query(pooler.url(), "SELECT count(*) - count(DISTINCT id) FROM ids"), "0");
}

/// Steps the clock back an hour, after which nothing but the sequences can keep ids rising.
void expect_ids_above_the_tables(const std::string& url, SteppedClock& clock,
                                 std::chrono::hours back) {
  clock.set_offset(-back);
  EXPECT_EQ(query(url,
                  "SELECT max(id) AS top FROM ids \\gset\n"
                  "WITH new AS (INSERT INTO ids (n) SELECT generate_series(1, 100) RETURNING id) "
                  "SELECT min(id) > :top FROM new; SELECT count(*) - count(DISTINCT id) FROM ids"),
            "t\n0");
}

TEST(NextId, NeverRepeatsAfterACrashOrOnAPromotedStandby) {
  SteppedClock clock;
  PostgresServer primary(on_clock(clock));
  const Shop shop(primary);
  shop.install({narrow_layout});
  for (const auto back : {1h, 2h}) {
    {
      const Writers writers(shop.url(), insert_some, 3);
      await_more_rows(shop.url(), 1000);
      primary.kill();
    }
    primary.start();
    expect_ids_above_the_tables(shop.url(), clock, back);
  }

  clock.set_offset(0h);
  const PostgresServer standby(on_clock(clock), primary);
  const std::string url = shop.url_at(standby);
  {
    const Writers writers(shop.url(), insert_some, 3);
    await_more_rows(url, 1000);
    EXPECT_THAT(psql(url, "SELECT firn.next_id()").err, HasSubstr("read-only"));
    primary.kill();
  }
  ASSERT_EQ(standby.sql("SELECT pg_promote()"), "t");
  EXPECT_THAT(run_firn({"doctor", narrow_layout, "--database", url}, shop.environment).out,
              HasSubstr("firn.next_id() is worker"));
  expect_ids_above_the_tables(url, clock, 3h);
}

TEST(NextId, NeverRepeatsWhatAnOpenTransactionWasShownBeforeACrash) {
  SteppedClock clock;
  ServerSettings settings = on_clock(clock);
  // Or the server would flush its log by itself before the test can kill it.
  settings.extra = {"--wal_writer_delay=10s", "--bgwriter_delay=10s"};
  PostgresServer server(settings);
  const Shop shop(server);
  shop.install({narrow_layout});
  const std::string draw = "SELECT firn.next_id() FROM generate_series(1, 2000);";
  std::set<std::string> shown;
  const auto expect_new = [&](const std::string& ids) {
    for (const std::string& id : lines_of(ids)) ASSERT_TRUE(shown.insert(id).second) << id;
  };
  // The first ids of all, those after an idle hour, and those in the ticks that a jump passed over.
  for (const std::chrono::milliseconds offset : {0h, 2h, 1h}) {
    if (offset == 1h) {
      clock.set_offset(100h);
      expect_new(psql(shop.url(), draw).out);
    }
    clock.set_offset(offset);
    Process caller({"psql", "-XqAt", shop.url()}, {}, "BEGIN;" + draw + "SELECT pg_sleep(1000)");
    wait_for("the ids", [&] { return lines_of(caller.out()).size() == 2000; });
    server.kill();
    expect_new(caller.wait().out);
    server.start();
    // The clock comes by their time again.
    const std::string first = "firn.id_time(" + lines_of(caller.out()).front() + ")";
    clock.set_offset(offset - 200ms -
                     std::chrono::milliseconds(std::stoll(shop.sql(
                         "SELECT round(1000 * extract(epoch FROM now() - " + first + "))"))));
    expect_new(psql(shop.url(), "SELECT firn.next_id() FROM generate_series(1, 6000)").out);
  }
  EXPECT_EQ(shown.size(), 26'000U);
}

TEST(NextId, NeverRepeatsWhenTheClockStepsAndRecoversFromAJump) {
  SteppedClock clock;
  const PostgresServer server(on_clock(clock));
  const Shop shop(server);
  shop.install({narrow_layout});
  const std::string is_on_time =
      "SELECT firn.id_time(firn.next_id()) - now() BETWEEN '-1s' AND '10min'";
  Writers writers(shop.url(), insert_some, 3);
  const auto step_to = [&](std::chrono::milliseconds offset) {
    clock.set_offset(offset);
    await_more_rows(shop.url(), 400);
  };
  for (const auto offset : {0ms, -300ms, 0ms, -5000ms, 0ms, 4000ms, 0ms, 2000ms, 0ms})
    step_to(offset);

  step_to(std::chrono::years(10));
  EXPECT_EQ(shop.sql(is_on_time), "t");
  EXPECT_THAT(shop.firn({"doctor", narrow_layout}).out, HasSubstr("its clock is"));
  step_to(0ms);
  EXPECT_EQ(shop.sql(is_on_time), "t");
  EXPECT_THAT(shop.firn({"doctor", narrow_layout}).out, HasSubstr("its clock has been ahead"));
  step_to(-1h);
  step_to(0ms);
  EXPECT_EQ(shop.sql(is_on_time), "t");

  // When the time of the jump really comes, its ids are passed over.
  const std::string ahead = shop.sql(
      "SELECT round(1000 * extract(epoch FROM min(firn.id_time(id)) - now())) "
      "FROM ids WHERE id > firn.lowest_id(now() + '1 year')");
  step_to(std::chrono::milliseconds(std::stoll(ahead) - 100));
  step_to(std::chrono::milliseconds(std::stoll(ahead)));
  EXPECT_TRUE(writers.undisturbed());
  EXPECT_EQ(shop.repeats(), "0");
}

TEST(NextId, RefusesATimePastTheLayoutAndGoesOnAfterwards) {
  SteppedClock clock;
  const PostgresServer server(on_clock(clock));
  const Shop shop(server);
  shop.install();
  clock.set_offset(std::chrono::years(70));
  EXPECT_THAT(psql(shop.url(), insert_some).err, HasSubstr("past the end of the layout"));
  clock.set_offset(0h);
  EXPECT_EQ(shop.sql("SELECT firn.id_time(firn.next_id()) < now() + '10min'"), "t");
}

}  // namespace
}  // namespace firn::test
