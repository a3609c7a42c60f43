#include "server/net/event_loop.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <algorithm>
#include <utility>

#include "server/net/connection.hpp"
#include "server/net/spinner.hpp"

namespace firn::server {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Socket = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;
using WaitResult = boost::system::error_code;

/// A request may be on its way to an idle connection when a drain begins.
constexpr std::chrono::milliseconds drain_grace = 100ms;
/// Before timers and posted work get a turn.
constexpr int dispatches_per_turn = 4;

}  // namespace

struct EventLoop::Core {
  Core(Scheduler& loop, ConnectionCounts& counts, std::chrono::milliseconds idle_timeout)
      : clients(loop, counts, idle_timeout) {}
  ~Core() { poller_ready.release(); }

  void await_clients();
  void sweep_after(std::chrono::milliseconds delay);
  void sweep();

  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  asio::steady_timer sweep_timer{io};
  Socket listener{io.get_executor()};
  Clients clients;
  Socket poller_ready{io.get_executor(), clients.poller.descriptor()};
};

void EventLoop::Core::await_clients() {
  poller_ready.async_wait(Socket::wait_read, [this](const WaitResult& cancelled) {
    if (cancelled) return;
    for (int turn = 0; turn < dispatches_per_turn; ++turn) {
      if (clients.poller.dispatch() == 0) break;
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
  ++clients.sweeps;
  clients.protocol->refresh(clients.draining);
  for (ClientConnection& connection : clients.connections) connection.interrupt_if_late();
  if (clients.draining && clients.connections.empty()) return io.stop();
  sweep_after(clients.draining ? std::min(clients.sweep_period, drain_grace)
                               : clients.sweep_period);
}

EventLoop::EventLoop(ConnectionCounts& counts, std::chrono::milliseconds idle_timeout)
    : core_(std::make_unique<Core>(*this, counts, idle_timeout)) {}

EventLoop::~EventLoop() { unwatch(); }

void EventLoop::run(Protocol& protocol) {
  core_->clients.protocol = &protocol;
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
  Clients& clients = core_->clients;
  const auto connection =
      clients.connections.emplace(clients.connections.end(), clients, socket, admission);
  connection->start(connection);
}

void EventLoop::drain() {
  core_->clients.draining = true;
  core_->clients.protocol->refresh(true);
  core_->sweep_after(core_->clients.connections.empty() ? 0ms : drain_grace);
}

}  // namespace firn::server
