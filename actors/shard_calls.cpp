// How the outcome of a call gets to its run, also when the shard has moved or the node is stopping.

#include "actors/shard_host.hpp"

#include "actors/decider.hpp"
#include "runtime/cluster/tags.hpp"
#include "runtime/kernel/script_runner.hpp"

#include <type_traits>
#include <utility>

namespace reeve {
namespace {

/// Whether the shard's next owner finds the message, or what calls for it, among the rows.
bool follows_from_rows(const message& sent) {
  return std::visit(
      [](const auto& inner) {
        return std::visit(
            []<class Command>(const Command& /*command*/) {
              return wire::stays_on_node<Command> || outbox_message<Command> ||
                     std::is_same_v<Command, resume_run>;
            },
            inner.command);
      },
      sent);
}

/// Whether this is how an executor ends a call that it is told to abort.
bool is_from_abort(const call_outcome& outcome) {
  const auto* failure = std::get_if<call_failure>(&outcome);
  return failure != nullptr && (failure->what == call_failure::kind::aborted ||
                                (failure->what == call_failure::kind::not_sent &&
                                 failure->passing && !failure->retry_after));
}

} // namespace

outcome_relay::routes shard_host::relay_routes() {
  return {.now = [this] { return now(); },
          .send = [this](message sent) { send(std::move(sent)); },
          .try_later = [this](auto work) { others_->try_later(std::move(work)); },
          .run_heavy = [this](auto work) { run_heavy(work_tier::medium, {}, std::move(work)); }};
}

bool shard_host::begin_call(shard_epoch began_in, const effects::start_call& call) {
  ++under_way_;
  // The call is counted before the flag is read, so whoever sets the flag and then finds no call
  // knows that none will leave.
  relay_.expect(began_in);
  if (!is_stopping_)
    return true;
  end_call(began_in, call.run,
           {call.token, call_failure{call_failure::kind::not_sent, {}, true}, true}, call.ticket);
  return false;
}

void shard_host::end_call(shard_epoch began_in, const run_id& run, call_finished finished,
                          ticket_ptr ticket) {
  const auto& own = slot(began_in.shard);
  if (began_in.epoch <= own.cut_through && is_from_abort(finished.outcome))
    finished.was_cut = true;
  begin_work(began_in.shard);
  if (own.is_open() && own.epoch == began_in.epoch) {
    follow_up(run_message{run, std::move(finished), {.ticket = std::move(ticket)}});
    relay_.settle(began_in);
  } else {
    relay_.carry(began_in, run, std::move(finished), std::move(ticket));
  }
  end_work(began_in.shard);
  --under_way_;
}

void shard_host::show_text(shard_epoch began_in, const run_id& run, std::string_view step,
                           std::string_view text) {
  if (const auto& own = slot(began_in.shard); own.is_held() && own.epoch == began_in.epoch)
    followers_->tell_text(run, step, text);
  else
    others_->show_text_everywhere(run, std::string{step}, std::string{text});
}

void shard_host::abort_calls(const run_id& run, shard_id shard) {
  calls_->abort(to_bytes(run));
  if (node_->can_run_scripts())
    node_->scripts().abort(to_bytes(run));
  if (node_->carried().includes_any_of(shard))
    others_->abort_elsewhere(run);
}

void shard_host::cut_calls(shard_id shard) {
  auto& own = slots_.at(shard);
  own.cut_through = own.epoch.load();
  in_flight_.abort_all(own.calls);
}

void shard_host::cut_calls() {
  for (shard_id shard = 0; shard < shard_count; ++shard)
    cut_calls(shard);
}

std::vector<shard_epoch> shard_host::carried() const {
  auto epochs = relay_.owed();
  std::erase_if(epochs, [this](shard_epoch one) {
    return slot(one.shard).is_held() && slot(one.shard).epoch == one.epoch;
  });
  return epochs;
}

void shard_host::learn_carried(std::set<shard_epoch> epochs) {
  // The node may have died before it sent every outcome, so the runs look at their calls again.
  for (const auto shard : node_->carried().replace(std::move(epochs)))
    if (slot(shard).phase == shard_phase::serving)
      tree_->read_backlog(shard);
}

void shard_host::pass_on(message sent) {
  const auto shard = shard_of(sent);
  const auto& reply = envelope_of(sent).reply;
  // An outcome that somebody waits for comes from a relay, which sends it again.
  if (is_for_run<call_finished>(sent) && !reply) {
    auto& to_run = std::get<run_message>(sent);
    const shard_epoch began_in{shard, slot(shard).epoch};
    relay_.expect(began_in);
    relay_.carry(began_in, to_run.to, std::get<call_finished>(std::move(to_run.command)),
                 std::move(to_run.envelope.ticket));
  } else if (!is_for_run<call_finished>(sent) && !follows_from_rows(sent)) {
    others_->forward(std::move(sent));
  } else if (reply) {
    reply(unavailable());
  }
  end_work(shard);
}

} // namespace reeve
