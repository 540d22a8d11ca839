// What a shard host does once a decision is durable.

#include "actors/shard_host.hpp"

#include "runtime/base/backoff.hpp"

#include <utility>

namespace reeve {

void shard_host::committed(conclusion decided, const write_batch* durable) {
  const auto held = decided.held;
  slots_.at(held.shard).decided.add(now());
  account_for_disk(decided);
  if (durable != nullptr)
    outcomes_.count(*durable);
  if (durable != nullptr && !others_->is_current()) {
    lose(held.shard, held.epoch, "its lease could not be renewed in time");
    durable = nullptr;
  }
  if (durable == nullptr) {
    decided.effects.clear();
    decided.given = node_->store_disk().has_failed_write()
                        ? unavailable("The store's disk is full. Try again once it has room.")
                        : unavailable();
  }
  // The failure is reported only after the commit, since a decision may well throw on rows that a
  // newer owner of the shard has changed.
  if (decided.given.code == response_code::internal_error)
    ++failed_decisions_;
  if (std::ranges::none_of(decided.effects, [](const effect& next) {
        return std::holds_alternative<effects::workspace_changed>(next);
      }))
    return finish(decided);
  others_->spread(*durable, [this, decided = std::move(decided)]() mutable { finish(decided); });
}

void shard_host::account_for_disk(const conclusion& decided) {
  auto& gauge = node_->store_disk();
  const std::uint64_t commits = journal_.totals().commits;
  const std::uint64_t failures = journal_.totals().failures_for_room;
  if (std::exchange(failures_for_room_noted_, failures) != failures)
    gauge.note_failed_write();
  // One measurement serves all the batches of a commit.
  if (std::exchange(commits_measured_, commits) != commits || gauge.has_failed_write())
    disk_.measure();
  gauge.end_write(decided.bytes);
}

void shard_host::finish(conclusion& decided) {
  for (auto& next : decided.effects)
    if (holds(decided.held.shard))
      carry_out(next, decided.held);
  if (decided.reply)
    decided.reply(std::move(decided.given));
  end_work(decided.held.shard);
}

void shard_host::carry_out(effect& next, const shard_lease& held) {
  std::visit(
      reeve::overloaded{
          [&](effects::start_call& call) { start(call, held.shard); },
          [&](effects::start_dispatch& dispatch) { start(dispatch, held); },
          [&](effects::abort_calls& abort) { abort_calls(abort.run, held.shard); },
          [&](effects::timer_set& timer) { tree_->expect_timer(held.shard, timer.due); },
          [&](effects::deliver& due) { deliver(std::move(due.due), held.shard); },
          [&](effects::mail& mail) { post(mail.sent, held); },
          [&](effects::discard_directory& spent) { calls_->discard(to_string(spent.owner)); },
          [&](effects::resume& resume) { go_on(resume, held); },
          [&](effects::want_turn& wanted) { turns_.ask(wanted); },
          [&](effects::give_up_turn& spare) { turns_.give_up(spare.run); },
          [&](effects::wait_in_line& wait) {
            node_->calls().wait_in_line(wait.run, wait.owner, std::move(wait.needs));
          },
          [&](effects::run_changed& change) {
            if (!change.is_still_running)
              node_->calls().leave_line(change.run);
            followers_->tell(change.run, change.is_still_running);
          },
          [](effects::evaluate& /*already_begun*/) {},
          [](effects::workspace_changed& /*already_spread*/) {}},
      next);
}

/// If the shard lease ends while the run waits for room, the next owner resumes the run.
void shard_host::go_on(const effects::resume& wanted, const shard_lease& held) {
  if (!wanted.room_wanted)
    return follow_up(run_message{wanted.run, resume_run{}});
  disk_.when_there_is_room(wanted.run, *wanted.room_wanted, [this, held, run = wanted.run] {
    if (begin_work_in(held))
      tree_->route(run_message{run, resume_run{}});
  });
}

/// If the decision fails, or the node is in safe mode, the row is still there, and the shard's
/// backlog takes it up.
void shard_host::deliver(timer_record due, shard_id shard) {
  // One timer may set the next for a long time, so a handover leaves them to the next owner.
  if (is_safe() || !slot(shard).is_open())
    return;
  const auto time = due.due;
  auto sent = to_message(std::move(due));
  envelope_of(sent).reply = [this, shard, time](const response& given) {
    if (given.code == response_code::internal_error || given.code == response_code::disk_full)
      tree_->expect_timer(shard, time);
  };
  follow_up(std::move(sent));
}

void shard_host::post(const outbox_record& sent, const shard_lease& from, std::uint32_t failures) {
  auto carrier = to_message(sent);
  envelope_of(carrier).reply = [this, sent, from, failures](const response& given) {
    if (is_server_error(given.code))
      return post_again(sent, from, failures, given.code);
    if (!begin_work_in(from))
      return;
    write_batch erasure;
    erasure.rows[keys::outbox(sent)] = {};
    journal_.submit(from.shard, from.epoch, std::move(erasure),
                    [this, from](const write_batch* /*durable*/) { end_work(from.shard); });
  };
  send(std::move(carrier));
}

void shard_host::post_again(const outbox_record& sent, const shard_lease& from,
                            std::uint32_t failures, response_code why) {
  using namespace std::chrono_literals;
  // A run sets no timer for a reply that usually takes a millisecond, so it has to be told.
  const bool run_waits = sent.kind == outbox_kind::reserve || sent.kind == outbox_kind::enter;
  if (failures == 0 && run_waits && begin_work_in(from))
    tree_->route(run_message{sent.run, kept_waiting{}});
  auto again = [this, sent, from, failures] {
    if (holds(from.shard) && slot(from.shard).epoch == from.epoch)
      post(sent, from, failures + 1);
  };
  if (why == response_code::unavailable)
    others_->try_later(std::move(again));
  else
    tree_->run_later(doubled(500ms, failures, 1min), std::move(again));
}

/// If the shard has gone, its next owner resumes the run.
void shard_host::give_room(const run_id& run, ticket_ptr ticket) {
  message sent = run_message{run, resume_run{}, {.ticket = std::move(ticket)}};
  take(sent);
}

void shard_host::start(effects::start_call& call, shard_id shard) {
  const shard_epoch began_in{shard, slot(shard).epoch};
  if (!begin_call(began_in, call))
    return;
  call_listener listener{[this, began_in, run = call.run, token = call.token,
                          ticket = std::move(call.ticket)](call_outcome outcome) mutable {
    end_call(began_in, run, {token, std::move(outcome)}, std::move(ticket));
  }};
  listener.files = {rows_, &node_->sealer(), [rows = rows_, node = node_](const new_blobs& made) {
                      const auto claimed =
                          node->store_disk().claim(disk_use::next_step, size_of(made));
                      return rows->write_blobs(made);
                    }};
  listener.claim_library_room = [disk = &node_->files_disk()](std::uint64_t bytes) {
    return disk->claim(disk_use::new_work, bytes);
  };
  if (call.turn_for_reply)
    listener.done = turns_.in_turn(call.run, *call.turn_for_reply, std::move(listener.done));
  if (call.secrets)
    listener.text = [this, began_in, run = call.run, step = std::move(call.step),
                     secrets = std::move(call.secrets),
                     pending = std::string{}](std::string_view piece) mutable {
      if (const auto safe = secrets->take_safe(pending.append(piece)); !safe.empty())
        show_text(began_in, run, step, safe);
    };
  in_flight_.start(slots_.at(shard).calls, to_bytes(call.run), std::move(call.allowed),
                   std::move(listener));
}

/// An outcome that comes after the shard lease has ended is dropped; the next owner sends the event
/// again.
void shard_host::start(effects::start_dispatch& dispatch, const shard_lease& held) {
  call_listener listener{[this, held, key = std::move(dispatch.key),
                          ticket = std::move(dispatch.ticket)](call_outcome outcome) mutable {
    if (begin_work_in(held))
      tree_->route(dispatcher_message{
          held.shard, dispatch_finished{key, std::move(outcome)}, {.ticket = std::move(ticket)}});
  }};
  in_flight_.start(slots_.at(held.shard).dispatches, {}, std::move(dispatch.allowed),
                   std::move(listener));
}

} // namespace reeve
