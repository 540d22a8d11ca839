#include "net/gateway/file_replies.hpp"

#include "net/gateway/uploaded_bodies.hpp"
#include "runtime/formats/file_names.hpp"

#include <utility>

namespace reeve::api {
namespace {

/// Whatever it waits for owns it, so it is destroyed when the client disconnects.
class file_sender : public std::enable_shared_from_this<file_sender> {
public:
  file_sender(server_response head, file_contents file)
      : head_(std::move(head)), file_(std::move(file)) {}

  void go_on(const api_call& call) {
    if (call.is_revoked())
      refuse(401, unknown_key);
    auto piece = next_ < file_.piece_count() ? files_of(call).read_piece(file_, next_++) : "";
    const bool is_last = next_ == file_.piece_count();
    if (head_)
      call.exchange->begin_stream(*std::exchange(head_, std::nullopt));
    call.exchange->write(std::move(piece), [self = shared_from_this(), call, is_last] {
      if (is_last)
        call.exchange->close_stream();
      else
        call.later([self](api_call& again) { self->go_on(again); });
    });
  }

private:
  std::optional<server_response> head_; ///< Until it has been sent.
  file_contents file_;
  std::size_t next_ = 0;
};

} // namespace

void send_file(api_call& call, server_response head, file_contents file) {
  head.content_type = {};
  std::make_shared<file_sender>(std::move(head), std::move(file))->go_on(call);
}

server_response attachment_head(const stored_file& file) {
  // Under its own type, a page could still load it as a script or a style.
  return {.headers = {{"Content-Type", std::string{unknown_content_type}},
                      {"Content-Disposition", attachment_header(file.filename)},
                      {"Content-Security-Policy", "sandbox"}}};
}

} // namespace reeve::api
