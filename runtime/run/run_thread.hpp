#pragma once

#include "runtime/run/active_step.hpp"
#include "runtime/run/spending.hpp"

/// A run's side of its thread.
namespace reeve {

/// For a run that is to go on in a thread: holds its first cursor until the thread lets it in.
void ask_to_enter(run_state& run);
void handle(run_state& run, const thread_entered& entry);
void handle(run_state& run, const thread_busy& reply);
void handle(run_state& run, const thread_refused& refusal);
/// Leaves a thread that has let the run in after the run stopped waiting for it.
void hand_back(context& ctx, const thread_entered& entry);
/// For the run's next message to a thread.
correlation next_correlation(run_state& run);
/// Gives a run that has none a new thread. Dry runs and checks have none.
void need_thread(run_state& run);
void release_thread(context& ctx, const run_record& run);

/// Keep what an agent step was asked, and what it answered, as the thread's history.
void record_prompt(const active_step& step, std::string prompt, std::string author);
void record_files(const active_step& step, std::vector<attached_file> files);
void record_answer(const active_step& step, std::string answer);

} // namespace reeve
