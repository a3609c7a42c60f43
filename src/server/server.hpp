#pragma once

#include <functional>
#include <memory>

#include <firn/options.hpp>
#include <firn/result.hpp>

namespace firn::server {

/// `firn serve`, from its start to its end.
class Server {
 public:
  /// Gives the settings as they are now, with the sections of all namespaces. Their `on_event` must
  /// be set, and is the log.
  using SettingsReader = std::function<Result<Options>()>;

  /// Checks the settings and takes the address; does not contact the store. Takes over SIGTERM,
  /// SIGINT and SIGHUP, which reads the settings again: call it before any thread starts.
  static Result<Server> open(SettingsReader read_settings);

  Server(Server&& other) noexcept;
  ~Server();

  /// Serves until a signal, or until every namespace has failed to open in a way that will not
  /// pass.
  Result<void> run();
  /// After run(): a call to the store or the webhook has not returned. Nothing depends on it, and
  /// the destructor would wait for it.
  bool has_blocked_call() const;

 private:
  class Impl;
  explicit Server(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace firn::server
