// Sequence machines and a store in virtual time, stepped by hand.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "lib/sequence/pattern.hpp"
#include "lib/sequence/record/record_machine.hpp"

namespace firn::test {

struct VirtualWorld {
  explicit VirtualWorld(SequenceDefinition defined = {}, const char* time = "2025-03-10 12:00")
      : definition(std::move(defined)),
        now{parse_time(time).value(), BootTime(std::chrono::hours(1))} {
    value = SequenceRecord::initial(definition, now.wall).revise(now.wall, std::ref(random));
  }

  void pass(Duration time) { now = {now.wall + time, now.boot + time}; }
  SequenceRecord record() const { return SequenceRecord::decode("key", value.value()).value(); }

  /// An operator's write.
  void edit(const std::function<void(SequenceRecord&)>& change) {
    SequenceRecord changed = record();
    change(changed);
    value = changed.revise(now.wall, std::ref(random));
  }
  /// What `firn recover` writes. Gives how long the hold is.
  Duration recover() {
    const Duration hold = recovery_hold({.sequences = options});
    recovery = RecoveryRecord{.hold = to_timestamp(now.wall + hold)}.encode(std::ref(random));
    if (value) edit([](SequenceRecord& marked) { marked.begin_recovery(); });
    return hold;
  }

  Reply answer(const Request& request) {
    Reply reply;
    std::optional<std::string>& stored = request.key == recovery_key ? recovery : value;
    if (request.kind == Request::Kind::read) {
      reply.value = stored;
      ++reads;
    }
    if (request.kind == Request::Kind::now && has_clock) reply.time = StoreTime{now.wall};
    if (request.kind == Request::Kind::swap && request.expected == stored) {
      stored = request.desired;
      reply.won = true;
      ++writes;
    }
    return reply;
  }

  SequenceDefinition definition;
  SequenceOptions options;
  Now now;
  std::mt19937_64 random{1};
  std::optional<std::string> value;
  std::optional<std::string> recovery;
  bool has_clock = false;
  int reads = 0;
  int writes = 0;
};

class VirtualProcess {
 public:
  explicit VirtualProcess(VirtualWorld& world)
      : machine({"orders", "key", world.record(), Calendar::load(world.definition).value(),
                 world.options},
                counter, std::ref(world.random)),
        world_(world) {}

  void step(std::optional<Reply> reply = std::nullopt) {
    Step step = machine.step({world_.now.wall + skew, world_.now.boot}, std::move(reply));
    wake = step.wake;
    if (step.request && request) throw std::logic_error("two requests at once");
    if (step.request) request = std::move(step.request);
    events.insert(events.end(), step.events.begin(), step.events.end());
  }

  /// Begins a call.
  std::shared_ptr<Order> ask(std::uint64_t count, Order::Shape shape = Order::Shape::all,
                             bool may_wait = true) {
    auto order = std::make_shared<Order>(Order{count, shape, may_wait});
    const bool fresh = counter.is_fresh(unix_second(world_.now.wall + skew));
    if (const Block block = fresh ? counter.take(count) : Block{}; block.size() > 0) {
      order->blocks = {block};
    } else {
      machine.submit(order);
      step();
    }
    return order;
  }

  /// The store answers the outstanding request.
  void answer() { step(world_.answer(*std::exchange(request, std::nullopt))); }
  /// The request fails, having reached the store or not.
  void fail(bool applied) {
    if (applied) world_.answer(*request);
    request.reset();
    step(Reply{Error(ErrorCode::store_unavailable, "no answer", std::chrono::seconds(1))});
  }
  void settle() {
    while (request) answer();
  }

  /// A whole call, with a store that works.
  Order get(std::uint64_t count = 1, Order::Shape shape = Order::Shape::all) {
    const auto order = ask(count, shape);
    settle();
    return *order;
  }
  std::uint64_t next() { return get().blocks.at(0).first; }
  std::string text_of(Day day, std::uint64_t number) const {
    const SequenceDefinition& definition = world_.definition;
    std::string text;
    Pattern::parse(definition.pattern, definition.restart)->on(day).value().write(number, text);
    return text;
  }
  std::string next_text() {
    const Order order = get();
    return order.error ? order.error->message() : text_of(order.day, order.blocks.at(0).first);
  }

  void close() {
    machine.close();
    step();
    settle();
  }
  SequenceStatus status() const { return machine.status(world_.now); }

  HotCounter counter;
  RecordMachine machine;
  Duration skew{};
  BootTime wake = BootTime::max();
  std::optional<Request> request;
  std::vector<Event> events;

 private:
  VirtualWorld& world_;
};

/// Lets time pass. The processes that are named are woken when they have asked to be, and reach the
/// store; any others are paused.
inline void run_for(VirtualWorld& world, Duration time,
                    std::initializer_list<VirtualProcess*> processes) {
  constexpr Duration tick = std::chrono::milliseconds(500);
  for (Duration passed{}; passed < time; passed += tick) {
    world.pass(tick);
    for (VirtualProcess* process : processes) {
      if (process->wake <= world.now.boot) process->step();
      process->settle();
    }
  }
}

}  // namespace firn::test
