#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include <firn/event.hpp>
#include <firn/server_options.hpp>

#include "server/net/event_loop.hpp"
#include "server/net/listener.hpp"

namespace firn::server {

/// A thread and an event loop for each element of `traffic`. The first also accepts connections,
/// and deals them out in turn.
class HttpServer {
 public:
  using ServiceFactory = std::function<std::unique_ptr<Service>(Scheduler&, Traffic&)>;

  HttpServer(Listener listener, const ServerOptions& options, std::span<Traffic> traffic,
             const ServiceFactory& make_service, EventHandler log);
  ~HttpServer();

  /// Stops accepting, and gives the requests in flight at most `limit` to finish.
  void drain(std::chrono::milliseconds limit);

 private:
  struct Shard {
    std::unique_ptr<EventLoop> loop;
    std::unique_ptr<Service> service;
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
  Occupancy occupancy_;
  std::size_t max_served_;
  std::size_t max_refused_ = 0;
  std::vector<Shard> shards_;
  std::size_t next_shard_ = 0;
  bool accept_failing_ = false;
};

}  // namespace firn::server
