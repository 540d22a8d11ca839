#include "net/gateway/page_posts.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/sessions.hpp"
#include "net/gateway/uploaded_bodies.hpp"
#include "runtime/automation/preparing.hpp"
#include "runtime/webhook/chains.hpp"

namespace reeve::api {
namespace {

constexpr std::string_view too_busy = "This page is very busy. Wait a minute, and send it again.";

/// One request, from its fields to its response.
struct page_post {
  const page_behaviour* page = nullptr;
  page_visit visit;
  json::object fields;
  /// A page that is shown again keeps it, in case an earlier try has arrived after all.
  pages::page_token token;
  blob_pin uploads;
  blob_pin payload;

  void show_again(api_call& call, int status, std::string trouble,
                  std::vector<pages::field_fault> faults = {}) const {
    page->show_again(call, visit, status,
                     {visit.path, pages::seal_token(token, call.core().node().sealer()), fields,
                      std::move(faults), std::move(trouble)});
  }
};

void answer_post(api_call& call, page_post& post, const response& given, instant until) {
  using enum response_code;
  if (!given.refused())
    return post.page->acknowledge(call, post.visit, given.run, until);
  if (given.code == stale) {
    post.token = new_page_token(call, post.visit);
    post.show_again(call, 409,
                    "Something else was already sent from this page, and that has been received. "
                    "To send this as well, send it again.");
  } else if (given.code == too_many) {
    post.show_again(call, 429, std::string{too_busy});
  } else if (is_server_error(given.code)) {
    post.show_again(call, 503, "The server could not confirm this. Send it again; it counts once.");
  } else {
    post.show_again(call, 409, "This cannot be taken just now. Send it again later.");
  }
}

/// False if the token is not good, and the page has been shown again.
bool take_token(api_call& call, page_post& post) {
  const auto* text = post.fields.if_contains(pages::token_field);
  auto given = text != nullptr && is_text(*text)
                   ? pages::open_token(text->get_string(), call.core().node().sealer())
                   : std::nullopt;
  auto& fresh = post.token;
  if (!given || given->automation != fresh.automation || given->holder != fresh.holder ||
      pages::has_expired(*given, fresh.issued_at)) {
    post.show_again(call, 403,
                    std::string{"This page was out of date, so nothing was sent. Send it again."} +
                        (post.visit.cookie.empty() ? "" : " It needs cookies."));
    return false;
  }
  fresh.serial = given->serial;
  fresh.issued_at = given->issued_at;
  if (given->fields_digest == fresh.fields_digest)
    return true;
  post.show_again(call, 409,
                  "This form has changed since you opened it. Check it, and send it again.");
  return false;
}

void submit(api_call& call, page_post post, const json::value& values,
            std::vector<stored_file> files) {
  auto& node = call.core().node();
  const auto& visit = post.visit;
  const auto& definition = visit.definition();
  const bool is_chat = post.page->kind == page_kind::chat;
  const bool awaits_reply = definition.responds && !is_chat;
  if (awaits_reply && !claim_held_share(call, {visit.automation.workspace, visit.automation.id}))
    return post.show_again(call, 429, std::string{too_busy});
  // A request's headers stay out, since they hold the page's address and the person's own.
  accepted_delivery accepted{.id = pages::submission_id(post.token, values, node.sealer()),
                             .id_source = "the page's token",
                             .depth = depth_of_request(call.incoming().headers),
                             .submission =
                                 submission_facts{post.token.serial, is_chat ? visit.visitor : "",
                                                  call.caller ? call.caller->email : ""}};
  const recipient to{visit.automation.id, visit.automation.version, visit.version};
  const auto workspaces = node.workspaces();
  payload_preparer preparer{
      node,
      call.rows(),
      workspaces->at(visit.automation.workspace),
      {.body = stored_body::of(as_json_body(values)), .files = std::move(files)},
      values,
      {&to, 1}};
  const auto now = call.core().now();
  auto prepared = preparer.prepare(to, accepted, now);
  post.payload = store_blobs(call, preparer.blobs());
  take_delivery delivery{to.automation, std::move(accepted), {}, std::move(prepared)};
  const auto until = now + std::get<webhook_stimulus>(definition.stimulus).respond_within;
  if (awaits_reply)
    delivery.reply_wanted_by = until;
  auto then = [call, kept = std::make_shared<page_post>(std::move(post)), until](response given) {
    call.later([kept, given = std::move(given), until](api_call& again) {
      answer_post(again, *kept, given, until);
    });
  };
  call.core().send(automation_message{home_of(to.automation),
                                      std::move(delivery),
                                      {.caller = call.caller, .reply = std::move(then)}});
}

void read_post(api_call& call, const page_behaviour& page, body_files uploaded) {
  // An upload may take long, and the page may have been edited or closed meanwhile.
  call.caller = nullptr;
  page_post post{.page = &page, .visit = open_visit(call, page.kind), .uploads = uploaded.pin};
  post.token = new_page_token(call, post.visit);
  if (auto body = decode_or_refuse(take_body(call)); body.is_object())
    post.fields = std::move(body.get_object());
  if (!take_token(call, post))
    return;
  auto read = page.read(post.visit, post.fields, uploaded.files);
  if (!read.faults.empty())
    return post.show_again(call, 422, {}, std::move(read.faults));
  submit(call, std::move(post), std::move(read.values), std::move(uploaded.files));
}

} // namespace

void take_post(api_call& call, const page_behaviour& page) {
  const auto visit = open_visit(call, page.kind);
  refuse_foreign_origin(call);
  if (!call.caller &&
      !call.api->page_posts.admit(visit.automation.id, call.incoming(), call.core().now())) {
    auto reply = problem(429, "Too much has been sent from your address. Wait a minute, and then "
                              "send it again.");
    reply.headers = {{"Retry-After", "60"}};
    throw refusal{std::move(reply)};
  }
  const work_owner owner{visit.automation.workspace, visit.automation.id};
  store_body_files(call, owner, [&page, owner](api_call& same, body_files uploaded) {
    same.later([&page, uploaded = std::move(uploaded)](
                   api_call& again) { read_post(again, page, uploaded); },
               std::max(same.api->tier_for(same.incoming()), work_tier::medium), owner);
  });
}

} // namespace reeve::api
