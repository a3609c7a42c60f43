#include <cstdlib>

#include "server/server.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/output.hpp"

namespace firn::cli {
namespace {

Result<Exit> run_serve(const Invocation& invocation) {
  const Result<Options> options = invocation.options(Severity::info);
  if (!options) return options.error();
  Result<server::Server> server = server::Server::open(*options);
  if (!server) return server.error();

  const Result<void> served = server->run();
  if (!served) return served.error();
  flush_log();
  // Ending in the middle of a call to the store is as safe as a crash is.
  if (server->has_blocked_call()) std::_Exit(static_cast<int>(Exit::done));
  return Exit::done;
}

}  // namespace

Command serve_command() {
  return {
      .name = "serve",
      .summary = "Serve ids, sequences and UUIDs over HTTP",
      .examples =
          {"firn serve", "firn serve --listen unix:/run/firn/http.sock",
           "firn serve --listen :8080 --store etcd://10.0.0.1:2379 --token-file /etc/firn/token"},
      .settings = {SettingGroup::server, SettingGroup::store, SettingGroup::layout,
                   SettingGroup::worker, SettingGroup::clock, SettingGroup::sequence},
      .run = run_serve,
  };
}

}  // namespace firn::cli
