#include "net/gateway/arguments.hpp"
#include "net/gateway/file_replies.hpp"
#include "net/gateway/handlers.hpp"
#include "net/gateway/page_posts.hpp"
#include "net/gateway/page_replies.hpp"
#include "net/gateway/sending.hpp"
#include "runtime/pages/chat_page.hpp"

namespace reeve::api {
namespace {

std::optional<instant> stamp_from(std::string_view text) {
  const auto number = whole_number(text);
  if (!number || *number > static_cast<std::uint64_t>(duration::max().count()))
    return std::nullopt;
  return instant{duration{static_cast<duration::rep>(*number)}};
}

pages::sent_values read_chat_fields(const page_visit& /*visit*/, const json::object& fields,
                                    std::span<const stored_file> uploaded) {
  return pages::read_chat_message(fields, uploaded);
}

void show_chat(api_call& call, const page_visit& visit, int status, const pages::draft& shown) {
  const auto asked = [&call](std::string_view name) {
    return stamp_from(call.incoming().parameter(name).value_or(""));
  };
  const auto from = asked("from");
  const auto history = pages::read_chat(call.rows(), visit.automation.id, visit.visitor,
                                        {from, from ? std::nullopt : asked("before")});
  send_html(call, visit, status,
            pages::render_chat(page_assets(true), visit.definition(), history, shown));
}

void acknowledge_message(api_call& call, const page_visit& visit, std::optional<run_id> /*run*/,
                         instant /*until*/) {
  call.exchange->reply(see_other(visit.path));
}

constexpr page_behaviour chat_behaviour{page_kind::chat, read_chat_fields, show_chat,
                                        acknowledge_message};

void send_long_reply(api_call& call, const large_text& reply) {
  streamed_text body;
  body.add_later([reply](row_source& /*rows*/) { return reply; });
  send_reply(call, attachment_head({.filename = "reply.json", .content_type = "application/json"}),
             std::move(body));
}

} // namespace

void get_chat_page(api_call& call) {
  const auto visit = open_visit(call, page_kind::chat);
  show_chat(call, visit, 200,
            {.path = visit.path,
             .token = pages::seal_token(new_page_token(call, visit), call.core().node().sealer()),
             .trouble = visit.is_paused() ? paused_page : ""});
}

void post_chat_page(api_call& call) {
  take_post(call, chat_behaviour);
}

void get_chat_file(api_call& call) {
  const auto visit = open_visit(call, page_kind::chat);
  const auto& wanted = call.names.at(2);
  const auto stamp = stamp_from(call.names.at(1));
  const auto turn =
      stamp ? pages::find_turn(call.rows(), {*stamp, visit.automation.id}, visit.visitor)
            : std::nullopt;
  if (turn && wanted == pages::long_reply_name && !turn->long_reply.empty())
    return send_long_reply(call, turn->long_reply);
  if (turn)
    for (const auto* shown : {&turn->files, &turn->reply_files})
      if (const auto file = std::ranges::find(*shown, wanted, &stored_file::id);
          file != shown->end())
        return send_file(call, attachment_head(*file), file->contents);
  refuse(404, "Your conversation has no such file.");
}

} // namespace reeve::api
