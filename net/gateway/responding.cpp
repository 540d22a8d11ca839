#include "net/gateway/responding.hpp"

#include "net/gateway/file_replies.hpp"
#include "net/gateway/waiting.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/reply.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve::api {
namespace {

/// Without `allow-same-origin` a page has an origin of its own. Its scripts run, but its requests
/// carry no session, and it can read nothing of the web app's.
constexpr std::string_view reply_sandbox =
    "sandbox allow-scripts allow-forms allow-modals allow-downloads allow-popups "
    "allow-popups-to-escape-sandbox";

void send_stored_reply(api_call& call, const reply_record& stored) {
  auto message = decode<reply_message>(open_sealed(stored.sealed, call.core().node().sealer()));
  server_response reply{.status = static_cast<int>(message.status),
                        .body = std::move(message.body),
                        .content_type = {},
                        .headers = {{"Content-Security-Policy", std::string{reply_sandbox}}}};
  for (std::size_t index = 0; index < message.header_names.size(); ++index)
    reply.headers.emplace_back(message.header_names[index], message.header_values.at(index));
  if (stored.contents)
    send_file(call, std::move(reply), *stored.contents);
  else
    call.exchange->reply(std::move(reply));
}

/// A member could otherwise get a hidden reply, by saving a version that takes any caller and
/// sending it the first delivery's id.
bool is_withheld(const api_call& call, const run_record& run, const reply_record& reply) {
  if (!reply.is_hidden)
    return false;
  const auto today = find_automation(call.rows(), run.id.owner());
  return !today ||
         (today->version != run.version &&
          !call.core().node().definitions().get(call.rows(), today->id, today->version)->by_admin);
}

} // namespace

void send_reply_of_run(const api_call& call, workspace_id workspace, const run_id& run,
                       instant until, reply_fallback otherwise) {
  const auto look = [run, otherwise = std::move(otherwise)](const api_call& again,
                                                            bool time_is_up) -> api_call::handler {
    auto found = load<run_record>(again.rows(), keys::run(run));
    if (found && found->has_replied)
      if (auto stored = load<reply_record>(again.rows(), keys::part(run, keys::run_part::reply));
          stored && !is_withheld(again, *found, *stored))
        return [stored = *std::move(stored)](api_call& same) { send_stored_reply(same, stored); };
    if (found && !time_is_up && !has_ended(found->status))
      return {};
    return [otherwise, found = std::move(found)](api_call& same) {
      otherwise(same, found ? &*found : nullptr);
    };
  };
  reply_when(call, workspace, run, std::max(until - call.core().now(), duration{}), look);
}

} // namespace reeve::api
