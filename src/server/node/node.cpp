#include "server/node/node.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/platform/system.hpp"
#include "lib/registry/pool.hpp"
#include "lib/text/strings.hpp"
#include "server/http/documents.hpp"
#include "server/limits.hpp"

namespace firn::server {
namespace {

constexpr std::chrono::milliseconds background_grace{500};

Result<std::string> read_token(const ServerOptions& options) {
  Result<std::string> token = options.token;
  if (!options.token_file.empty()) token = read_secret_file(options.token_file);
  if (!token) return token.error().with_context("token_file");
  const auto fits_a_header = [](char c) { return c >= ' ' && c <= '~'; };
  if (!std::all_of(token->begin(), token->end(), fits_a_header) || trim(*token) != *token) {
    return invalid(
        "the token must be one line of printable ASCII without spaces at its ends, or no client "
        "could send it; make one with: openssl rand -hex 32");
  }
  return token;
}

}  // namespace

Node::Node(const Options& options, std::size_t loops)
    : options_(options),
      log_(options.on_event),
      identity_{effective_host_name(options), options.namespace_name, redact_url(options.store),
                options.layout},
      traffic_(loops),
      generator_(options_),
      blocking_(limits::blocking_threads, limits::blocking_queue) {
  options_.on_event = [this](const Event& event) { on_event(event); };
}

Result<std::unique_ptr<Node>> Node::open(const Options& options, std::size_t loops) {
  auto node = std::make_unique<Node>(options, loops);

  Result<std::string> token = read_token(options.server);
  if (!token) return token.error();
  node->token_ = std::move(*token);

  if (const std::string& url = options.server.alarm_webhook; !url.empty()) {
    if (const Result<void> checked = Webhook::check_url(url); !checked) return checked.error();
    node->webhook_.emplace(url, node->log_);
  }

  Result<Namespace> space = Namespace::open(node->options_);
  if (!space) return space.error();
  node->pool_.emplace(std::move(*space));

  Result<Sequences> sequences = Sequences::open(node->options_);
  if (!sequences) return sequences.error();
  node->sequences_.emplace(std::move(*sequences));
  return node;
}

void Node::on_event(const Event& event) {
  log_(event);
  if (!event.alarm) return;
  if (event.raised) ++alarms_raised_.at(static_cast<std::size_t>(*event.alarm));
  if (webhook_) webhook_->send(alarm_json(event, identity_, to_timestamp(wall_now())));
}

Status Node::status() const {
  Status status = generator_.status();
  if (stopping_) {
    status.ready = false;
    status.problem = Error(ErrorCode::closed, "this server is stopping; use another");
  }
  return status;
}

Snapshot Node::snapshot(Duration max_pool_age) {
  Snapshot snapshot;
  for (const Traffic& loop : traffic_) snapshot.traffic.add(loop);
  snapshot.identity = identity_;
  snapshot.time = to_timestamp(wall_now());
  snapshot.uptime = to_millis(boot_now() - started_);
  const bool opened = generator_.get() != nullptr;
  snapshot.status = status();
  snapshot.state = snapshot.status.ready ? "ready"
                   : stopping_           ? "stopping"
                   : opened              ? "unavailable"
                                         : "starting";
  std::copy(alarms_raised_.begin(), alarms_raised_.end(), snapshot.alarms_raised.begin());
  snapshot.webhook_failures = webhook_ ? webhook_->failures() : 0;
  snapshot.blocking_calls = blocking_.pending();
  snapshot.pool = pool_->get(max_pool_age);
  snapshot.sequences = sequences_->statuses();
  for (const SequenceStatus& sequence : snapshot.sequences) {
    std::vector<ActiveAlarm>& alarms = snapshot.status.alarms;
    alarms.insert(alarms.end(), sequence.alarms.begin(), sequence.alarms.end());
  }
  return snapshot;
}

void Node::announce_stop() { stopping_ = true; }

bool Node::close() {
  const auto report = [this](std::string_view what, const Result<void>& closed) {
    if (closed) return;
    log_({Severity::warning,
          fmt::format("could not give back {}: {}", what, closed.error().message())});
  };
  generator_.stop_trying();
  const bool opener_idle = generator_.wait_for_attempt(background_grace);
  if (Generator* generator = generator_.get()) report("the worker number", generator->close());
  report("the sequences' numbers in hand", sequences_->close());

  const bool webhook_idle = !webhook_ || webhook_->wait_until_idle(background_grace);
  return opener_idle && webhook_idle && blocking_.wait_until_idle(background_grace) &&
         pool_->wait_until_idle(background_grace);
}

}  // namespace firn::server
