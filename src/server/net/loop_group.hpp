#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include <firn/event.hpp>
#include <firn/server_options.hpp>

#include "server/net/event_loop.hpp"
#include "server/net/listener.hpp"

namespace firn::server {

/// Event loops, each with a thread. The first also accepts connections, and deals them out in turn.
class LoopGroup {
 public:
  using ProtocolFactory = std::function<std::unique_ptr<Protocol>(Scheduler&, std::size_t loop)>;

  /// Starts `options.threads` loops.
  LoopGroup(Listener listener, const ServerOptions& options, ConnectionCounts& counts,
            const ProtocolFactory& make_protocol, EventHandler log);
  ~LoopGroup();

  /// Runs `task` on each loop's own thread, and waits for it. Not after drain().
  void on_each_loop(const std::function<void(std::size_t loop)>& task);
  /// Stops accepting, and gives the requests in flight at most `limit` to finish.
  void drain(std::chrono::milliseconds limit);

 private:
  struct Shard {
    std::unique_ptr<EventLoop> loop;
    std::unique_ptr<Protocol> protocol;
    std::future<void> finished;
    std::thread thread;
  };

  EventLoop& first_loop() { return *shards_.front().loop; }
  void fit_descriptor_limit(std::size_t loops);
  void accept();
  int accept_some(int most);
  void admit(int socket);
  void stop();

  Listener listener_;
  EventHandler log_;
  ConnectionCounts& counts_;
  std::size_t max_served_;
  std::size_t max_refused_ = 0;
  std::vector<Shard> shards_;
  std::size_t next_shard_ = 0;
  bool accept_failing_ = false;
};

}  // namespace firn::server
