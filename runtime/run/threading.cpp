#include "runtime/run/threading.hpp"

#include "runtime/run/lifecycle.hpp"
#include "runtime/threads/history.hpp"
#include "runtime/threads/store.hpp"
#include "runtime/views/object_writer.hpp"

namespace reeve {
namespace {

letter letter_to(const thread_id& thread, const run_record& run, letter_kind kind,
                 std::uint64_t number) {
  return {.kind = kind,
          .workspace = run.workspace,
          .run = run.id,
          .number = number,
          .automation = run.automation,
          .thread = thread};
}

std::string exchange_of(const active_step& step) {
  return exchange_key(step.run.record.id, step.record().started_at, step.address());
}

} // namespace

void tell_thread(run_state& run, const thread_id& thread, letter_kind kind, std::string text) {
  auto sent = letter_to(thread, run.record, kind, ++run.record.calls);
  sent.text = std::move(text);
  run.now.post(std::move(sent));
}

void ask_to_enter(run_state& run) {
  const auto& definition = run.version().definition;
  const bool may_make_it = definition.thread && !definition.thread->named;
  tell_thread(run, run.record.thread.value().id, letter_kind::enter,
              may_make_it ? definition.title : "");
  run.record.cursors.front().step.phase = step_phase::entering;
}

void receive_from_thread(turn& now, run_state* run, const letter& answer) {
  auto* at = run == nullptr ? nullptr : run->find_cursor([](const cursor& one) {
    return one.step.phase == step_phase::entering || one.step.phase == step_phase::awaiting_thread;
  });
  if (at == nullptr) {
    // After a crash, its leaving may have overtaken its entering.
    if (answer.kind == letter_kind::granted)
      now.post(letter_to(answer.thread.value(), {answer.run, answer.workspace}, letter_kind::leave,
                         answer.number));
    return;
  }
  auto& seat = run->record.thread.value();
  if (answer.kind == letter_kind::held_back) {
    at->step.phase = step_phase::awaiting_thread;
    run->note("waiting", {},
              object_writer{}.text("reason", "another run is at work in the thread").finish());
  } else if (answer.kind == letter_kind::granted) {
    at->step.phase = step_phase::ready;
    seat.entry = answer.entry;
    if (answer.has_directory)
      run->record.sandbox_of = seat.id.as_run();
  } else {
    run->record.thread.reset();
    end_run(*run, run_status::failed, answer.refusal);
  }
}

void need_thread(run_state& run) {
  auto& record = run.record;
  if (record.thread || record.rehearsal || record.id.role() != run_role::work)
    return;
  auto& rows = run.now.rows;
  auto thread = new_thread(rows, {record.id.automation, record.workspace, record.automation},
                           {record.id.stamp, record.id.automation}, record.title, run.now.now);
  let_in(rows, thread, record.id, run.now.now);
  rows.put(keys::thread(thread.id), thread);
  record.thread = {thread.id, thread.entries};
}

void leave_thread(turn& now, const run_record& run) {
  if (!run.thread || !run.started_at)
    return;
  auto leaving = letter_to(run.thread->id, run, letter_kind::leave, 0);
  leaving.used.cost = run.cost;
  leaving.has_directory = run.sandbox_of.has_value();
  now.post(std::move(leaving));
}

void record_prompt(const active_step& step, std::string prompt, std::string author) {
  if (step.run.record.thread)
    step.run.now.rows.put(exchange_of(step), exchange_record{std::move(prompt), std::move(author)});
}

void record_answer(const active_step& step, std::string answer) {
  if (!step.run.record.thread)
    return;
  auto& rows = step.run.now.rows;
  auto said = load_existing<exchange_record>(rows, exchange_of(step));
  said.answered_at = step.time();
  said.answer = std::move(answer);
  rows.put(exchange_of(step), said);
}

} // namespace reeve
