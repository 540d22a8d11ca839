#include "runtime/run/run_thread.hpp"

#include "runtime/api/entries.hpp"
#include "runtime/run/lifecycle.hpp"
#include "runtime/run/spending.hpp"
#include "runtime/threads/history.hpp"
#include "runtime/threads/store.hpp"

namespace reeve {
namespace {

/// The cursor that waits to be let into the run's thread, or null.
cursor* entering_cursor(run_state& run) {
  return run.find_cursor([](const cursor& at) {
    return at.step.phase == step_phase::entering || at.step.phase == step_phase::awaiting_thread;
  });
}

std::string exchange_of(const active_step& step) {
  return exchange_key(step.run.record.id, step.record().started_at, step.address());
}

} // namespace

correlation next_correlation(run_state& run) {
  return correlation_of(run.record, ++run.record.calls);
}

void ask_to_enter(run_state& run) {
  const auto& definition = run.version().definition;
  const bool is_standing = definition.thread && !definition.thread->named;
  // With a title, the thread is made if there is none.
  const auto title = !run.record.thread_key.empty() ? run.record.title
                     : is_standing                  ? definition.title
                                                    : "";
  run.ctx.send(enter_thread{next_correlation(run), run.record.thread.value().id, title});
  run.record.cursors.front().step.phase = step_phase::entering;
}

/// After a crash, the thread may have got the run's message to leave before its request to enter.
void hand_back(context& ctx, const thread_entered& entry) {
  ctx.send(leave_thread{entry.about, entry.thread});
}

void handle(run_state& run, const thread_entered& entry) {
  auto* at = entering_cursor(run);
  if (at == nullptr)
    return hand_back(run.ctx, entry);
  at->step.phase = step_phase::ready;
  auto& seat = run.record.thread.value();
  seat.entry = entry.entry;
  if (entry.has_directory)
    run.record.sandbox_of = seat.id.as_run();
}

void handle(run_state& run, const thread_busy& /*reply*/) {
  auto* at = entering_cursor(run);
  if (at == nullptr)
    return;
  at->step.phase = step_phase::awaiting_thread;
  run.note({}, entries::waiting{.reason = "another run is at work in the thread"});
}

void handle(run_state& run, const thread_refused& refusal) {
  if (entering_cursor(run) == nullptr)
    return;
  run.record.thread.reset();
  end_run(run, run_status::failed, refusal.error);
}

void need_thread(run_state& run) {
  auto& record = run.record;
  if (record.thread || record.dry_run || record.id.role() != run_role::work)
    return;
  auto& rows = run.ctx.rows;
  auto thread = new_thread(rows, {record.id.automation, record.workspace, record.automation},
                           {record.id.stamp, record.id.automation}, record.title, run.ctx.now);
  let_in(rows, thread, record.id, run.ctx.now);
  rows.put(keys::thread(thread.id), thread);
  record.thread = {thread.id, thread.entries};
}

void release_thread(context& ctx, const run_record& run) {
  if (run.thread && run.started_at)
    ctx.send(
        leave_thread{correlation_of(run, 0), run.thread->id, run.cost, run.sandbox_of.has_value()});
}

void record_prompt(const active_step& step, std::string prompt, std::string author) {
  if (step.run.record.thread)
    step.run.ctx.rows.put(exchange_of(step), exchange_record{std::move(prompt), std::move(author)});
}

void record_files(const active_step& step, std::vector<attached_file> files) {
  if (!step.run.record.thread)
    return;
  auto& rows = step.run.ctx.rows;
  auto said = load_existing<exchange_record>(rows, exchange_of(step));
  said.files = std::move(files);
  rows.put(exchange_of(step), said);
}

void record_answer(const active_step& step, std::string answer) {
  if (!step.run.record.thread)
    return;
  auto& rows = step.run.ctx.rows;
  auto said = load_existing<exchange_record>(rows, exchange_of(step));
  said.answered_at = step.time();
  said.answer = std::move(answer);
  rows.put(exchange_of(step), said);
}

} // namespace reeve
