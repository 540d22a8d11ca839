#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/formats/body.hpp"

/// Stores the files that come in a request's body, which then goes on as JSON that names them.
namespace reeve::api {

/// Blocks. A write refuses with 503 if there is no room for it.
file_store files_of(const api_call& call);

struct body_files {
  std::vector<stored_file> files;
  blob_pin pin; ///< Keep it until the message that names them has its response.
};

/// For `decode_body`, on a heavy thread.
class body_file_sink final : public file_sink {
public:
  /// `call` must outlive this.
  body_file_sink(const api_call& call, workspace_id owner) : call_(&call), owner_(owner) {}

  void append(std::string_view bytes) override;
  json::value finish(std::string_view filename, std::string_view content_type) override;
  body_files take();

private:
  file_writer& writer();

  const api_call* call_;
  workspace_id owner_;
  std::optional<file_writer> writer_;
  std::vector<stored_file> files_;
  std::vector<blob_pin> pins_;
};

raw_body as_json_body(const json::value& value);

using files_handler = std::function<void(api_call& call, body_files files)>;

/// If the request's body is multipart or not text, stores its files, also from one that
/// `is_streamed`, and makes it JSON. Then runs `then`, in the tier that the body needs. With
/// `is_one_file`, any body but a multipart one is a file.
void store_body_files(api_call& call, const work_owner& owner, files_handler then,
                      bool is_one_file = false);
/// The same for a member's request, whose JSON may also name files: see `find_given_files`.
void with_given_files(api_call& call, files_handler then);

/// For a body that `is_streamed`, where it cannot be taken after all.
[[noreturn]] void refuse_streamed_body();

} // namespace reeve::api
