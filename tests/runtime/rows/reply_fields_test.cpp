// The records and fields for replies to a run's caller.

#include "runtime/records/reply.hpp"
#include "runtime/records/run.hpp"
#include "runtime/rows/codec.hpp"
#include "tests/runtime/rows/frozen.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::frozen;

TEST_CASE("a reply keeps its bytes", "[frozen]") {
  check_row(
      "run.reply.added_in_2",
      run_record{.trigger = {.method = "PUT"}, .reply_wanted_by = at(1), .has_replied = true});
  check_row("reply.added_in_2", reply_record{.sealed = "s", .contents = file_contents{.size = 2}});
  check_row(
      "reply_message.added_in_2",
      reply_message{.status = 201, .header_names = {"n"}, .header_values = {"v"}, .body = "b"});
}
