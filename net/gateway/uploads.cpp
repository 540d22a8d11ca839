// The routes under /v1/files.

#include "net/gateway/file_replies.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/readable_files.hpp"
#include "net/gateway/uploaded_bodies.hpp"

#include <fmt/core.h>

namespace reeve::api {

void post_upload(api_call& call) {
  const auto keep = [](api_call& again, body_files stored) {
    if (stored.files.size() != 1)
      refuse(422, fmt::format("Send one file, as the body or as a multipart field. This has {}.",
                              stored.files.size()));
    again.core().send(workspace_message{again.workspace(),
                                        keep_upload{std::move(stored.files.front())},
                                        keeping(std::move(stored.pin), again.envelope())});
  };
  store_body_files(call, {call.workspace()}, keep, true);
}

void get_download(api_call& call) {
  call.later(
      [](api_call& again) {
        const auto file = find_readable_file(again, again.names.front());
        if (!file)
          refuse_unknown("file", again.names.front());
        send_file(again, attachment_head(*file), file->contents);
      },
      work_tier::medium);
}

} // namespace reeve::api
