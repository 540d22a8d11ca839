// What people do with the automation `feed`.

#include "runtime/rows/codec.hpp"
#include "tests/simulation/people.hpp"

namespace reeve::simulation {

void people::plan_polling() {
  for (auto left = 2 + play_->below(6); left > 0; --left)
    play_->after(play_->up_to(170s), [this] { audit_->posts.change(); });
  for (auto left = play_->below(4); left > 0; --left)
    play_->after(play_->up_to(150s), [this] { meddle_with_feed(); });
}

void people::meddle_with_feed() {
  const auto choice = play_->below(3);
  if (choice == 0)
    return ask(to_automation("feed", poll_now{"feed"}));
  if (choice == 1) {
    play_->note("edit of a poll");
    return ask(to_automation("feed", play_->one_in(2) ? work_->edited_feed
                                                      : work_->automations.at("feed")));
  }
  // The key keeps a late copy of the request from pausing it again.
  ask(to_automation("feed", set_paused{"feed", true}, fmt::format("pause {}", ++retries_)),
      [this](const response& /*given*/) {
        ++unanswered_;
        play_->after(play_->up_to(20s), [this] {
          --unanswered_;
          ask(to_automation("feed", set_paused{"feed", false}, fmt::format("go {}", ++retries_)));
        });
      });
}

void people::pause_drained_feed() {
  if (load_existing<workspace_record>(disk_->rows, keys::workspace(work_->workspace)).out_of_credit)
    audit_->posts.give_up();
  if (audit_->posts.is_drained() && !are_waiting())
    return ask(to_automation("feed", set_paused{"feed", true}));
  play_->after(3s, [this] { pause_drained_feed(); });
}

} // namespace reeve::simulation
