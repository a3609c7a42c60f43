#include "server/net/event_loop.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <list>
#include <utility>
#include <vector>

#include "server/http/session.hpp"
#include "server/limits.hpp"
#include "server/net/poller.hpp"
#include "server/net/spinner.hpp"

namespace firn::server {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Socket = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;
using WaitResult = boost::system::error_code;

constexpr std::chrono::milliseconds longest_sweep_period = 250ms;
/// A request may be on its way to an idle connection when a drain begins.
constexpr std::chrono::milliseconds drain_grace = 100ms;
constexpr std::size_t max_spare_sessions = 8;
/// Before timers and posted work get a turn.
constexpr int dispatches_per_turn = 4;

bool would_block(ssize_t result) { return result < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

struct EventLoop::Core {
  Core(Traffic& traffic, Occupancy& shared_occupancy, std::chrono::milliseconds idle_timeout);
  ~Core() { poller_ready.release(); }

  void await_clients();
  void sweep_after(std::chrono::milliseconds delay);
  void sweep();
  std::uint64_t sweeps_in(std::chrono::milliseconds time) const { return time / sweep_period + 2; }

  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  asio::steady_timer sweep_timer{io};
  Socket listener{io.get_executor()};
  Poller poller;
  Socket poller_ready{io.get_executor(), poller.descriptor()};
  Occupancy& occupancy;
  SessionContext context;
  std::vector<std::unique_ptr<Session>> spare_sessions;
  std::list<Connection> connections;

  // Deadlines count sweeps, so a request reads no clock and sets no timer, and a process that was
  // suspended does not wake to find every client late.
  const std::chrono::milliseconds sweep_period;
  const std::uint64_t idle_sweeps;
  const std::uint64_t stall_sweeps;
  std::uint64_t sweeps = 0;
};

/// Waits for exactly one thing at a time, and ends only when that wait does, so that no handler
/// outlives it.
class EventLoop::Connection final : private Poller::Watcher {
 public:
  Connection(Core& core, int socket, Admission admission)
      : core_(core), socket_(socket), admission_(admission) {}

  void start(std::list<Connection>::iterator self) {
    self_ = self;
    traffic().connections_opened.add();
    if (!core_.poller.watch(socket_.get(), *this)) return close();
    if (admission_ == Admission::served) return read();
    traffic().connections_refused.add();
    borrow_session();
    session_->abandon(overloaded("this server has max_connections open; try another, or later"));
    proceed();
  }

  void interrupt_if_late() {
    if (!late() || std::exchange(when_ready_, nullptr) == nullptr) return;
    asio::post(core_.io, [this] { time_out(); });
  }

 private:
  enum class Phase { idle, receiving, working, sending, lingering };
  using Continuation = void (Connection::*)();

  Traffic& traffic() { return *core_.context.traffic; }
  bool late() const {
    return core_.sweeps >= deadline_ || (phase_ == Phase::idle && core_.context.draining);
  }
  void enter(Phase phase, std::uint64_t sweeps) {
    phase_ = phase;
    deadline_ = core_.sweeps + sweeps;
  }

  void on_events(Poller::Events events) override {
    may_have_input_ = may_have_input_ || events.readable;
    input_ended_ = input_ended_ || events.ended;
    const bool awaited = phase_ == Phase::sending ? events.writable : events.readable;
    if (awaited && when_ready_ != nullptr) (this->*std::exchange(when_ready_, nullptr))();
  }

  void await_input(Continuation next) {
    if (may_have_input_) return asio::post(core_.io, [this, next] { (this->*next)(); });
    when_ready_ = next;
  }

  void await_room() {
    if (!core_.poller.watch_writes(socket_.get(), *this)) return close();
    when_ready_ = &Connection::proceed;
  }

  ssize_t receive(std::span<char> room) {
    const ssize_t count = ::recv(socket_.get(), room.data(), room.size(), 0);
    // A short read has emptied the socket, and whatever comes next is a new event.
    may_have_input_ = count == std::ssize(room) || input_ended_;
    return count;
  }

  void yield() {
    phase_ = Phase::working;
    asio::post(core_.io, [this] { proceed(); });
  }

  void read() {
    if (!session_) borrow_session();
    const std::span<char> room = session_->input_room();
    const ssize_t count = receive(room);
    if (count > 0) {
      session_->received(room.first(static_cast<std::size_t>(count)));
      session_->advance();
    } else if (!would_block(count)) {
      return close();  // Every whole request has been answered, so a half-close loses nothing.
    }
    proceed();
  }

  void proceed() {
    if (session_->need() == Session::Need::turn && session_->output().empty()) session_->advance();
    const bool connected = flush();
    if (session_->need() == Session::Need::answer) {
      phase_ = Phase::working;
      return;
    }
    if (!connected) return close();
    if (!session_->output().empty()) {
      enter(Phase::sending, core_.stall_sweeps);
      return await_room();
    }

    switch (session_->need()) {
      case Session::Need::request:
        return_session();
        enter(Phase::idle, core_.idle_sweeps);
        return await_input(&Connection::read);
      case Session::Need::rest:
        // The deadline is for the whole request: sending it a byte at a time gains nothing.
        if (phase_ != Phase::receiving || timed_request_ != session_->requests()) {
          timed_request_ = session_->requests();
          enter(Phase::receiving, core_.stall_sweeps);
        }
        if (core_.sweeps >= deadline_) return time_out();
        return await_input(&Connection::read);
      case Session::Need::linger:
        return_session();
        ::shutdown(socket_.get(), SHUT_WR);
        enter(Phase::lingering, core_.sweeps_in(limits::linger));
        return discard_input();
      case Session::Need::close:
        return close();
      default:
        return yield();
    }
  }

  /// False if the client has gone.
  bool flush() {
    Buffer& output = session_->output();
    if (output.empty()) return true;
    const ssize_t count = ::send(socket_.get(), output.view().data(), output.size(), MSG_NOSIGNAL);
    if (count > 0) output.consume(static_cast<std::size_t>(count));
    return count > 0 || would_block(count);
  }

  void discard_input() {
    std::array<char, limits::header_bytes> ignored;
    const ssize_t count = receive(ignored);
    const bool ended = count <= 0 && !would_block(count);
    if (ended || late() || admission_ == Admission::refused_in_haste) return close();
    await_input(&Connection::discard_input);
  }

  void time_out() {
    if (phase_ == Phase::receiving || phase_ == Phase::sending) traffic().connections_stalled.add();
    if (phase_ != Phase::receiving) return close();
    session_->abandon(
        {HttpStatus::request_timeout, "timeout", "the request did not arrive in time"});
    proceed();
  }

  void borrow_session() {
    if (core_.spare_sessions.empty()) {
      session_ = std::make_unique<Session>(core_.context);
    } else {
      session_ = std::move(core_.spare_sessions.back());
      core_.spare_sessions.pop_back();
    }
    session_->on_answer = [this] { yield(); };
  }

  void return_session() {
    session_->reset();
    if (core_.spare_sessions.size() < max_spare_sessions) {
      core_.spare_sessions.push_back(std::move(session_));
    }
    session_ = nullptr;
  }

  /// Destroys this object.
  void close() {
    if (session_) return_session();
    core_.poller.forget(socket_.get());
    traffic().connections_closed.add();
    Core& core = core_;
    --(admission_ == Admission::served ? core.occupancy.served : core.occupancy.refused);
    core.connections.erase(self_);
  }

  Core& core_;
  Descriptor socket_;
  std::list<Connection>::iterator self_;
  std::unique_ptr<Session> session_;
  std::uint64_t deadline_ = 0;
  std::uint64_t timed_request_ = 0;
  /// Null unless it waits for the poller.
  Continuation when_ready_ = nullptr;
  bool may_have_input_ = false;
  bool input_ended_ = false;
  Phase phase_ = Phase::working;
  Admission admission_;
};

EventLoop::Core::Core(Traffic& traffic, Occupancy& shared_occupancy,
                      std::chrono::milliseconds idle_timeout)
    : occupancy(shared_occupancy),
      sweep_period(std::clamp(idle_timeout / 4, 10ms, longest_sweep_period)),
      idle_sweeps(sweeps_in(idle_timeout)),
      stall_sweeps(std::min(idle_sweeps, sweeps_in(limits::stall))) {
  context.traffic = &traffic;
}

void EventLoop::Core::await_clients() {
  poller_ready.async_wait(Socket::wait_read, [this](const WaitResult& cancelled) {
    if (cancelled) return;
    for (int turn = 0; turn < dispatches_per_turn; ++turn) {
      if (poller.dispatch() == 0) break;
    }
    await_clients();
  });
}

void EventLoop::Core::sweep_after(std::chrono::milliseconds delay) {
  sweep_timer.expires_after(delay);
  sweep_timer.async_wait([this](const WaitResult& cancelled) {
    if (!cancelled) sweep();
  });
}

void EventLoop::Core::sweep() {
  ++sweeps;
  context.refresh_date();
  for (Connection& connection : connections) connection.interrupt_if_late();
  if (context.draining && connections.empty()) return io.stop();
  sweep_after(context.draining ? std::min(sweep_period, drain_grace) : sweep_period);
}

EventLoop::EventLoop(Traffic& traffic, Occupancy& occupancy, std::chrono::milliseconds idle_timeout)
    : core_(std::make_unique<Core>(traffic, occupancy, idle_timeout)) {}

EventLoop::~EventLoop() { unwatch(); }

void EventLoop::run(Service& service) {
  core_->context.service = &service;
  core_->sweep();
  core_->await_clients();
  for (Spinner spinner; !core_->io.stopped();) {
    core_->io.poll();
    if (!spinner.spin([this] { return core_->io.poll_one() > 0; })) core_->io.run_one();
  }
}

void EventLoop::stop() { core_->io.stop(); }

void EventLoop::post(std::function<void()> task) { asio::post(core_->io, std::move(task)); }

void EventLoop::post_after(std::chrono::nanoseconds delay, std::function<void()> task) {
  auto timer = std::make_unique<asio::steady_timer>(core_->io, delay);
  asio::steady_timer& started = *timer;
  started.async_wait(
      [owner = std::move(timer), run = std::move(task)](const WaitResult&) { run(); });
}

void EventLoop::watch(int listener, std::function<void()> on_readable) {
  if (!core_->listener.is_open()) core_->listener.assign(listener);
  core_->listener.async_wait(Socket::wait_read,
                             [run = std::move(on_readable)](const WaitResult& cancelled) {
                               if (!cancelled) run();
                             });
}

void EventLoop::unwatch() {
  if (core_->listener.is_open()) core_->listener.release();
}

void EventLoop::adopt(int socket, Admission admission) {
  const auto connection =
      core_->connections.emplace(core_->connections.end(), *core_, socket, admission);
  connection->start(connection);
}

void EventLoop::drain() {
  core_->context.draining = true;
  core_->sweep_after(core_->connections.empty() ? 0ms : drain_grace);
}

}  // namespace firn::server
