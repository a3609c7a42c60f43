#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "generator/embedded.hpp"
#include "lib/registry/records.hpp"
#include "support/check.hpp"
#include "support/memory_store.hpp"

namespace firn::test {
namespace {

using namespace std::chrono_literals;

// Threads that take ids in every way until the generator is closed.
class Callers {
 public:
  explicit Callers(Generator& generator) : taken_(4) {
    for (std::vector<Id>& mine : taken_) {
      threads_.emplace_back([&] {
        while (take_some(generator, mine)) ++calls;
      });
    }
  }

  std::vector<Id> finish() {
    threads_.clear();
    std::vector<Id> all;
    for (const std::vector<Id>& ids : taken_) all.insert(all.end(), ids.begin(), ids.end());
    EXPECT_TRUE(all_different(all));
    EXPECT_EQ(fell_behind_, 0);
    return all;
  }

  bool make(int more) {
    return eventually([&, target = calls + more] { return calls >= target; });
  }

  std::atomic<int> calls = 0;

 private:
  bool take_some(Generator& generator, std::vector<Id>& mine) {
    // I5: above every id whose call had returned, on any thread, before this one began.
    const Id floor = returned_.load();
    std::vector<Id> ids(1 + mine.size() % 5);
    const auto count = ids.size() % 2 == 0 ? generator.try_fill(ids) : generator.fill(ids);
    ids.resize(count.value_or(0));
    const auto one = generator.next();
    if (one) ids.push_back(*one);
    if (!ids.empty()) {
      if (ids.front() <= floor || !strictly_rising(ids)) ++fell_behind_;
      returned_ = ids.back();
    }
    mine.insert(mine.end(), ids.begin(), ids.end());
    return one || one.error().code() != ErrorCode::closed;
  }

  std::vector<std::vector<Id>> taken_;
  std::atomic<Id> returned_;
  std::atomic<int> fell_behind_ = 0;
  std::vector<std::jthread> threads_;
};

Options small_ticks(const MemoryStore& store) {
  Options options = store.options();
  options.layout = Layout::parse("time=41,worker=8,sequence=6,epoch=0").value();
  options.reserve = 100ms;
  return options;
}

TEST(Threads, IdsRiseAcrossThreadsLanesRenewalsAndReopens) {
  const MemoryStore store;
  Options options = small_ticks(store);
  options.lanes = 3;
  Generator generator = Generator::open(options).value();
  Callers callers(generator);
  for (int round = 0; round < 10; ++round) {
    EXPECT_TRUE(callers.make(2000));
    EXPECT_TRUE(succeeded(generator.reopen()));
    EXPECT_EQ(generator.status().workers.size(), 3U);
  }
  EXPECT_TRUE(succeeded(generator.close()));
  EXPECT_GT(callers.finish().size(), 20'000U);
}

Options roomy_ticks(const MemoryStore& store) {
  Options options = store.options();
  options.layout = Layout::parse("time=34,worker=4,sequence=24,tick=1s,epoch=0").value();
  return options;
}

TEST(Threads, IdsRiseAcrossThreadsThatEachHaveLongStreaks) {
  const MemoryStore store;
  Generator generator = Generator::open(roomy_ticks(store)).value();
  std::atomic<Id> returned;
  std::atomic<int> fell_behind = 0;
  std::vector<std::vector<Id>> taken(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(taken.size());
    for (std::vector<Id>& mine : taken) {
      threads.emplace_back([&] {
        for (int i = 1; i <= 200'000; ++i) {
          const Id floor = returned.load();
          mine.push_back(generator.next().value());
          if (mine.back() <= floor) ++fell_behind;
          returned = mine.back();
          if (i % 1000 == 0) std::this_thread::yield();
        }
      });
    }
  }
  EXPECT_EQ(fell_behind, 0);
  std::vector<Id> all;
  for (const std::vector<Id>& ids : taken) all.insert(all.end(), ids.begin(), ids.end());
  EXPECT_TRUE(all_different(all));
}

TEST(Threads, ASignalHandlerThatTakesAnIdDuringACallRepeatsNothing) {
  const MemoryStore store;
  Generator generator = Generator::open(roomy_ticks(store)).value();
  static Generator* shared;
  static std::atomic<Id> from_handler;
  shared = &generator;
  const auto before = std::signal(SIGUSR1, [](int) { from_handler = shared->try_next().value(); });
  std::vector<Id> ids;
  {
    const std::jthread sender([caller = pthread_self()](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (from_handler.load() == Id()) pthread_kill(caller, SIGUSR1);
        std::this_thread::sleep_for(20us);  // Lets a streak grow.
      }
    });
    for (int handled = 0; handled < 20 || ids.size() < 2'000'000;) {
      ids.push_back(generator.next().value());
      if (from_handler.load() == Id()) continue;
      ids.push_back(from_handler.exchange(Id()));
      ++handled;
    }
  }
  std::signal(SIGUSR1, SIG_IGN);  // Drops one that is pending.
  std::signal(SIGUSR1, before);
  EXPECT_TRUE(all_different(ids));
}

TEST(Threads, CloseAmongCallersLeavesTheCeilingAboveEveryId) {
  for (int round = 0; round < 30; ++round) {
    const MemoryStore store;
    const Options options = small_ticks(store);
    Generator generator = Generator::open(options).value();
    const std::uint64_t worker = generator.status().workers.at(0);
    Callers callers(generator);
    EXPECT_TRUE(callers.make(50));
    EXPECT_TRUE(succeeded(generator.close()));
    const std::vector<Id> ids = callers.finish();
    const WorkerRecord record =
        WorkerRecord::decode("", store.records().at(worker_key("default", worker))).value();
    EXPECT_GT(Geometry(options.layout).compose(record.ceiling, worker),
              std::max_element(ids.begin(), ids.end())->bits());
  }
}

TEST(Threads, CallersWaitOutAHungStoreWhileAHandlerAsksForTheStatus) {
  MemoryStore store;
  Options options = small_ticks(store);
  options.timeout = 60s;
  std::atomic<Generator*> opened = nullptr;
  std::atomic<bool> alarm_in_status = false;
  options.on_event = [&](const Event& event) {
    if (event.raised && opened != nullptr && !opened.load()->status().alarms.empty())
      alarm_in_status = true;
  };
  Generator generator = Generator::open(options).value();
  opened = &generator;
  Callers callers(generator);
  store.set_fault(MemoryStore::Fault::hung);
  EXPECT_TRUE(
      eventually([&] { return alarm_in_status && generator.status().counters.store_waits > 0; }));
  store.set_fault(MemoryStore::Fault::none);
  EXPECT_TRUE(callers.make(1000));
  EXPECT_TRUE(succeeded(generator.close()));
  callers.finish();
  opened = nullptr;
}

TEST(Threads, GeneratorsOpenedTogetherShareAStoreAndNoNumber) {
  const TempDir directory;
  std::vector<std::optional<Generator>> generators(16);
  Options options = embedded_in(directory);
  options.reserve = 1h;
  {
    std::vector<std::jthread> threads;
    threads.reserve(generators.size());
    for (auto& generator : generators)
      threads.emplace_back([&] { generator = Generator::open(options).value(); });
  }
  std::set<std::uint64_t> numbers;
  for (const auto& generator : generators) numbers.insert(generator->status().workers.at(0));
  EXPECT_EQ(numbers.size(), generators.size());
}

}  // namespace
}  // namespace firn::test
