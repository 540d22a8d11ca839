#include "tests/simulation/play.hpp"

#include "tests/simulation/outside.hpp"
#include "tests/simulation/people.hpp"

namespace reeve::simulation {
namespace {

constexpr duration time_of_faults = 3min;
constexpr duration time_to_finish = 2h;
constexpr duration time_to_sweep = 3min;
constexpr duration between_looks = 3s;

class simulation_run {
public:
  simulation_run(const script& wanted, stage& play, disk& shared)
      : play_(&play), disk_(&shared), work_(&jobs::pick(play)), audit_(play, shared, *work_),
        nodes_(play, shared, work_->shards(), std::bind_front(&simulation_run::make_outside, this)),
        users_(play, nodes_, shared, audit_, *work_) {
    users_.set_up();
    for (auto left = 3 + play.below(10); left > 0; --left)
      play.after(play.up_to(play.one_in(2) ? 5s : time_of_faults),
                 [this] { users_.do_something(); });
    // Each seed has its own weather, since some faults hide others.
    static constexpr std::array<std::size_t, 4> odds{0, 40, 150, 500};
    shared.odds_of_slow_read = play.any_of(odds) / 10;
    shared.is_remote = play.one_in(2);
    if (wanted.crash)
      return;
    if (play.one_in(5)) {
      audit_.expects_no_crash = true;
      shared.pins_may_lapse = false;
      for (auto left = 40; left > 0; --left)
        play.after(play.up_to(play.one_in(2) ? 20s : time_of_faults),
                   [this] { nodes_.hand_over(); });
      return;
    }
    // Half of these come as the faults end, so that only the poison kills.
    if (play.one_in(4))
      play.after(play.one_in(2) ? time_of_faults - 1s : play.up_to(time_of_faults),
                 [this] { users_.start("poison"); });
    shared.odds_of_fault = play.any_of(odds);
    for (auto left = play.below(12); left > 0; --left)
      play.after(play.up_to(play.one_in(2) ? 10s : time_of_faults),
                 [this] { nodes_.cause_fault(); });
  }

  void run() {
    look();
    play_->has_faults = true;
    for (const auto end = play_->elapsed() + time_of_faults; play_->elapsed() <= end;)
      play_->play_next();
    play_->has_faults = false;
    users_.go_home();
    const auto deadline = play_->elapsed() + time_to_finish;
    // Somebody may still retry a run while the last blobs are swept.
    do {
      while (has_work_left()) {
        if (play_->elapsed() > deadline)
          throw broken_promise{"work is left long after the last fault: " + audit_.what_is_left()};
        play_->play_next();
      }
      wait_for_sweep();
    } while (!audit_.is_all_done());
    audit_.check_at_the_end();
  }

private:
  std::unique_ptr<executor> make_outside(std::shared_ptr<process> within) {
    return std::make_unique<outside>(*play_, std::move(within), audit_,
                                     [this] { return nodes_.days_shown(); });
  }

  [[nodiscard]] bool has_work_left() const {
    return users_.are_waiting() || !nodes_.is_idle() || !audit_.is_all_done();
  }

  void wait_for_sweep() {
    for (const auto deadline = play_->elapsed() + time_to_sweep; has_unnamed_blobs(*disk_);) {
      require(play_->elapsed() < deadline, "a blob stays although no row names it");
      for (const auto next = play_->elapsed() + between_looks; play_->elapsed() < next;)
        play_->play_next();
    }
  }

  void look() {
    users_.read_inbox();
    if (play_->has_faults)
      users_.look_at_failures();
    require(!nodes_.is_idle() || nodes_.live_actors() == 0,
            "waiting is not free: an actor stays although nothing is under way");
    play_->after(between_looks, [this] { look(); });
  }

  stage* play_;
  disk* disk_;
  const jobs* work_;
  auditor audit_;
  site nodes_;
  people users_;
};

} // namespace

outcome play(const script& wanted, tally& seen) {
  stage boards{wanted.seed, seen, wanted.is_traced};
  disk shared{.flaw = wanted.flaw, .crash = wanted.crash.value_or(planned_crash{})};
  if (boards.one_in(3))
    shared.least_blob_bytes = 8 + boards.below(24);
  outcome result;
  try {
    simulation_run{wanted, boards, shared}.run();
  } catch (const broken_promise& broken) {
    result.broken = broken.what;
  } catch (const std::exception& failure) {
    result.broken = failure.what();
  }
  result.commits = shared.commits;
  result.elapsed = boards.elapsed();
  result.fingerprint = boards.fingerprint();
  return result;
}

} // namespace reeve::simulation
