#include "runtime/records/poll.hpp"
#include "runtime/records/step.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/runtime/rows/frozen.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::frozen;

TEST_CASE("what polls store keeps its bytes", "[frozen]") {
  const poll_findings found{1, 2, true, false, at(3), "f"};
  const polled_item item{"d", "c", "i", {.query = "q"}, "w"};
  const poll_attempt poll{.stamp = at(1),
                          .began_at = at(2),
                          .version = 3,
                          .read = "r",
                          .restores = 4,
                          .since = at(5),
                          .notes_only = true,
                          .asked_as = at(6),
                          .found = found,
                          .started = 7,
                          .left = 8,
                          .held_until = at(9),
                          .error = run_error{error_cause::denied, "m"},
                          .warnings = {"w"},
                          .ended_at = at(10)};
  check_row("poll_findings.added_in_2", found);
  check_row("polled_item.added_in_2", item);
  check_row("poll_sample.added_in_2", poll_sample{item, 1, at(2)});
  check_row("poll_id.added_in_2", poll_id_record{"r", "c", at(1)});
  check_row("poll.added_in_2",
            poll_record{{"r", at(1), at(2), at(3), at(4), 5}, 6, 7, poll, at(8)});
  check_row("paged_step.added_in_2", step_record{.pages = 2, .has_more = true});
}
