#include "server/server.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include <firn/version.hpp>

#include "lib/platform/system.hpp"
#include "lib/platform/try.hpp"
#include "lib/store/store_url.hpp"
#include "lib/text/strings.hpp"
#include "server/http/api.hpp"
#include "server/http/http_server.hpp"
#include "server/net/supervisor.hpp"
#include "server/node/node.hpp"

namespace firn::server {
namespace {

/// The first clients wait this long for the generator, so that a usual start refuses none.
constexpr std::chrono::milliseconds head_start{500};
/// How much longer than `timeout` the requests in flight get to finish.
constexpr std::chrono::seconds drain_margin{2};
constexpr std::chrono::seconds start_extension_margin{30};

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

Result<void> check_exposure(const Options& options, const SocketAddress& address) {
  if (address.is_loopback() || !is_embedded(options.store) || options.server.single_host ||
      options.worker.mode() == Worker::Mode::fixed) {
    return {};
  }
  return invalid(fmt::format(
      "{} can be reached from other hosts, and the embedded store keeps ids apart on this host "
      "only: a second host would be worker 0 too. Give the hosts one --store, or each its own "
      "--worker N, or pass --single-host if no other host issues these ids",
      address.to_string()));
}

}  // namespace

class Server::Impl {
 public:
  Impl(const Options& options, StopRequests stop, Listener listener, std::unique_ptr<Node> node)
      : log_(options.on_event),
        stop_(std::move(stop)),
        listener_(std::move(listener)),
        node_(std::move(node)) {}

  Result<void> run() {
    const Options& options = node_->options();
    const std::string address = printable(listener_.address().to_string());
    log(Severity::info, fmt::format("firn {} is listening on {}", version(), address));

    node_->generator().start([this](const Result<void>& outcome) { on_open_attempt(outcome); });
    open_existing_tables();
    node_->generator().wait_for_attempt(head_start);
    if (const auto failure = fatal_error()) return *failure;
    http_.emplace(
        std::move(listener_), options.server, node_->traffic(),
        [this](Scheduler& scheduler, Traffic& traffic) {
          return std::make_unique<Api>(*node_, scheduler, traffic);
        },
        log_);

    stop_.wait();
    node_->announce_stop();
    notify_service_manager(notify_socket_, "STOPPING=1");
    const std::optional<Error> failure = fatal_error();
    if (!failure) {
      log(Severity::info, "stopping");
      stop_.wait(options.server.shutdown_delay);  // A second signal cuts it short.
    }
    http_->drain(options.timeout + drain_margin);
    has_blocked_call = !node_->close();
    if (failure) return *failure;
    log(Severity::info, "stopped");
    return {};
  }

  bool has_blocked_call = false;

 private:
  void log(Severity severity, std::string message) const { log_({severity, std::move(message)}); }

  std::optional<Error> fatal_error() const {
    const std::lock_guard lock(mutex_);
    return fatal_error_;
  }

  void stop_for(const Error& error) {
    const std::lock_guard lock(mutex_);
    fatal_error_ = error;
    stop_.request();
  }

  // So that a bad setting, such as ticket servers that could collide, shows now and not at the
  // first request. A database that is down is tried again then.
  void open_existing_tables() {
    static_cast<void>(node_->blocking().submit([this, node = node_.get()] {
      for (const auto& [name, table] : node->options().sequences.tables) {
        if (name == "*") continue;
        const Result<Sequence> opened = node->sequences().get(name);
        if (opened) continue;
        if (opened.error().code() == ErrorCode::invalid_argument) return stop_for(opened.error());
        log(Severity::warning, opened.error().message());
      }
    }));
  }

  void on_open_attempt(const Result<void>& outcome) {
    if (outcome) {
      const std::vector<std::uint64_t> workers = node_->generator().status().workers;
      log(Severity::info, fmt::format("ready, as worker {}", fmt::join(workers, ", ")));
      notify_service_manager(notify_socket_, "READY=1\nSTATUS=");
      node_->pool().get(Duration::zero());
      return;
    }

    const Error& error = outcome.error();
    if (!error.retry_after()) return stop_for(error);
    if (std::exchange(last_logged_, error.code()) != error.code()) {
      log(Severity::warning, fmt::format("not ready, and trying again: {}", error.message()));
    }
    // Else systemd would end a server that is only waiting for its store.
    const std::chrono::microseconds extension =
        node_->options().open_timeout + start_extension_margin;
    notify_service_manager(notify_socket_,
                           fmt::format("STATUS=not ready: {}\nEXTEND_TIMEOUT_USEC={}",
                                       printable(error.message()), extension.count()));
  }

  const EventHandler log_;
  const std::string notify_socket_ = environment_variable("NOTIFY_SOCKET");
  const StopRequests stop_;
  Listener listener_;
  mutable std::mutex mutex_;
  std::optional<Error> fatal_error_;
  std::optional<ErrorCode> last_logged_;
  // The node goes first, since its threads post to the loops. The loops have stopped by then.
  std::optional<HttpServer> http_;
  std::unique_ptr<Node> node_;
};

Result<Server> Server::open(const Options& options) {
  const Result<SocketAddress> address = SocketAddress::parse(options.server.listen);
  if (!address) return address.error();
  if (const Result<void> safe = check_exposure(options, *address); !safe) return safe.error();

  Result<StopRequests> stop = StopRequests::open();
  if (!stop) return stop.error();
  auto node = FIRN_TRY(
      Node::open(options, options.server.threads > 0 ? options.server.threads : usable_cores()));
  Result<Listener> listener = Listener::open(*address);
  if (!listener) return listener.error();
  return Server(
      std::make_unique<Impl>(options, std::move(*stop), std::move(*listener), std::move(node)));
}

Server::Server(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Server::Server(Server&& other) noexcept = default;
Server::~Server() = default;

Result<void> Server::run() { return impl_->run(); }
bool Server::has_blocked_call() const { return impl_->has_blocked_call; }

}  // namespace firn::server
