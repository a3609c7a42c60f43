#include "tools/sim/schemes/granting_process.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace firn::sim {
namespace {

using namespace std::chrono_literals;

Options with_layout(Options options, const Layout& layout) {
  options.layout = layout;
  return options;
}

Words describe_answer(const ClientAnswer& answer, std::size_t client) {
  if (!answer) return {fmt::format("refuses node {}", client), answer.error().message()};
  const std::optional<Grant>& grant = *answer;
  if (!grant) return {fmt::format("confirms node {}'s release", client)};
  return {fmt::format("grants node {} worker {}", client, grant->window.worker),
          fmt::format("positions {} up to {}", grant->window.start, grant->window.end)};
}

}  // namespace

GrantingProcess::GrantingProcess(World& world, Host& host)
    : Process(world, host),
      layout_(layout()),
      grantor_({.options = with_layout(world.plan.options, layout_),
                .host = host_name(),
                .random = random_source()},
               clocks()) {}

void GrantingProcess::call(Host& server, ClientOrder order, std::uint64_t nonce,
                           OnResponse on_response) {
  world().trace(&host(), TraceLine::Kind::request, [&] {
    constexpr std::array verbs{"claim", "renew", "release"};
    return Words{fmt::format("asks node {} to {}", server.index, verbs.at(order.index()))};
  });
  const auto waiting = std::make_shared<OnResponse>(std::move(on_response));
  const OnResponse respond = [waiting](const std::optional<Response>& response) {
    if (const OnResponse once = std::exchange(*waiting, nullptr)) once(response);
  };
  const auto respond_after = [this, respond, self = shared_from_this()](
                                 Duration delay, const std::optional<Response>& response) {
    later(delay, [respond, response] { respond(response); });
  };
  const Duration timeout = 2 * world().plan.options.store_timeout;
  later(timeout, [respond] { respond(std::nullopt); });

  const std::optional<Fault> fault =
      pick_fault({Fault::write_lost, Fault::write_delayed, Fault::write_unanswered,
                  Fault::request_repeated, Fault::reply_replayed});
  if (fault == Fault::write_lost || world().now() < host().cut_off_until) return;
  Random& random = world().random;
  const Duration way_back = random.between(200us, 1ms);
  Letter letter{actor(), std::move(order), nonce, [=](const std::optional<Response>& response) {
                  if (fault != Fault::write_unanswered) respond_after(way_back, response);
                }};
  if (fault == Fault::request_repeated) {
    Host& other = world().hosts[random.below(world().hosts.size())];
    post(random.scale_between(200us, 6s), other, letter, false);
  }
  const Duration way_there = fault == Fault::write_delayed
                                 ? random.scale_between(timeout / 4, timeout + 6s)
                                 : random.between(200us, 1ms);
  post(way_there, server, std::move(letter), fault == Fault::reply_replayed);
}

// It is on its way, so it arrives even if its sender dies.
void GrantingProcess::post(Duration delay, Host& server, Letter letter, bool from_cache) {
  world().scheduler.after(delay, [&server, sent = std::move(letter), from_cache] {
    auto* node = dynamic_cast<GrantingProcess*>(server.process.get());
    if (node == nullptr || !node->alive()) return sent.respond(std::nullopt);
    if (from_cache) return sent.respond(node->last_grant_);
    node->later({}, [node, sent] { node->receive(sent); });
  });
}

void GrantingProcess::receive(Letter letter) {
  auto task = std::visit([this](const auto& order) { return make_task(grantor_, order, clocks()); },
                         letter.order);
  const auto work = std::make_shared<Work>(Work{std::move(letter), std::move(task)});
  if (std::holds_alternative<ClaimOrder>(work->letter.order)) {
    new_claims_.push_back(work);
    if (new_claims_.size() > 1) return;
  }
  step(work, std::nullopt);
}

void GrantingProcess::step(const std::shared_ptr<Work>& work, std::optional<Reply> reply) {
  Step next = work->task->step(clocks(), std::move(reply));
  for (const Event& event : next.events) world().report(host(), event);
  if (next.request) {
    ask_for(work->letter.client, std::move(*next.request),
            [this, work](Reply answered) { step(work, std::move(answered)); });
    return;
  }
  conclude(*work, work->task->answer().value());
  if (!std::holds_alternative<ClaimOrder>(work->letter.order)) return;
  new_claims_.pop_front();
  if (!new_claims_.empty()) step(std::shared_ptr(new_claims_.front()), std::nullopt);
}

void GrantingProcess::conclude(const Work& work, const ClientAnswer& answer) {
  world().trace(&host(), TraceLine::Kind::reply,
                [&] { return describe_answer(answer, work.letter.client.node); });
  const Response response{work.letter.nonce, answer, &layout_};
  if (answer && *answer) last_grant_ = response;
  work.letter.respond(response);
  if (answer || answer.error().code() != ErrorCode::layout_mismatch) return;
  // The operator reads the error, and puts the setting right.
  host().other_layout = layout_ == world().plan.options.layout;
  close();
}

}  // namespace firn::sim
