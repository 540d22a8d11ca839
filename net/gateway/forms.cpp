#include "net/gateway/handlers.hpp"
#include "net/gateway/page_posts.hpp"
#include "net/gateway/page_replies.hpp"
#include "net/gateway/responding.hpp"

namespace reeve::api {
namespace {

pages::sent_values read_form_fields(const page_visit& visit, const json::object& fields,
                                    std::span<const stored_file> uploaded) {
  return pages::read_form(visit.definition().inputs, fields, uploaded);
}

void show_form(api_call& call, const page_visit& visit, int status, const pages::draft& shown) {
  send_html(call, visit, status, pages::render_form(page_assets(false), visit.definition(), shown));
}

void show_thanks(const api_call& call, const page_visit& visit, int status) {
  send_html(call, visit, status,
            pages::render_thanks(page_assets(false), visit.definition(), visit.path));
}

void acknowledge_form(api_call& call, const page_visit& visit, std::optional<run_id> run,
                      instant until) {
  if (!run)
    return call.exchange->reply(see_other(visit.path + "?sent"));
  send_reply_of_run(call, visit.automation.workspace, *run, until,
                    [visit](api_call& again, const run_record* found) {
                      if (found != nullptr && found->status == run_status::failed)
                        refuse(500, "This has been received, but it could not be carried out.");
                      show_thanks(again, visit, 202);
                    });
}

constexpr page_behaviour form_behaviour{page_kind::form, read_form_fields, show_form,
                                        acknowledge_form};

} // namespace

void get_form(api_call& call) {
  const auto visit = open_visit(call, page_kind::form);
  if (call.incoming().parameter("sent"))
    return show_thanks(call, visit, 200);
  if (visit.is_paused())
    return send_html(call, visit, 409,
                     pages::document(page_assets(false), {visit.definition().title}, "form",
                                     pages::alert(paused_page)));
  show_form(call, visit, 200,
            {visit.path,
             pages::seal_token(new_page_token(call, visit), call.core().node().sealer()),
             pages::default_fields(visit.definition().inputs)});
}

void post_form(api_call& call) {
  take_post(call, form_behaviour);
}

} // namespace reeve::api
