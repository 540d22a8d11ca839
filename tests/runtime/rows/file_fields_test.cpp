// The records and fields for files.

#include "runtime/records/state.hpp"
#include "runtime/records/workspace.hpp"
#include "tests/runtime/rows/frozen.hpp"

#include <catch2/catch.hpp>

using namespace reeve;
using namespace reeve::frozen;

TEST_CASE("files keep their bytes, and so do the records that hold them", "[frozen]") {
  const large_text blobs{std::vector{text_piece{.blob = {std::string(32, 'd'), 3}}}};
  const stored_file file{.id = "i",
                         .filename = "n",
                         .content_type = "t",
                         .contents = {.size = 2, .sha256 = "s", .blobs = blobs, .is_sealed = true}};
  check_row("file.added_in_2", file);
  check_row("upload.added_in_2", upload_record{.file = file, .expires_at = at(4)});
  check_row("run.files.added_in_2", run_record{.files = 2});
  check_row("payload.files.added_in_2", payload_record{.files = {file}});
  check_row("state.files.added_in_2", state_record{.files = {file}});
  check_row("child_request.files.added_in_2", child_request{.files = {file}});
  check_row("child_report.files.added_in_2", child_report{.files = {file}});
}
