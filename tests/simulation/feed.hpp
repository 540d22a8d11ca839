#pragma once

#include "runtime/model/call.hpp"
#include "runtime/records/run.hpp"
#include "tests/simulation/stage.hpp"

#include <set>

namespace reeve::simulation {

/// A paged list that changes while it is polled, and the check that each of its items starts one
/// run. It takes `since`, by the true clock.
class feed {
public:
  explicit feed(stage& play) : play_(&play) {}

  void begin(std::function<instant()> clock);
  /// Adds a few items, or edits or removes one.
  void change();
  /// The workspace has no credit left, so nothing polls any more.
  void give_up() { is_given_up_ = true; }
  call_outcome serve(const http_request& request);

  /// Of a new run whose title is its item's id.
  void see_run(const run_record& run);
  [[nodiscard]] bool is_drained() const;
  [[nodiscard]] std::string what_is_left() const;

private:
  struct post {
    std::size_t number = 0;
    instant changed_at;
    std::size_t edits = 0;
  };

  stage* play_;
  std::function<instant()> clock_;
  std::vector<post> posts_; ///< Oldest first.
  std::size_t made_ = 0;
  std::set<std::size_t> started_;
  std::size_t last_started_ = 0;
  bool has_removed_ = false; ///< Then an item may have slipped between two pages.
  bool is_given_up_ = false;
};

} // namespace reeve::simulation
