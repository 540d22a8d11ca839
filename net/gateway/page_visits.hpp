#pragma once

#include "net/gateway/api_call.hpp"
#include "runtime/pages/page_tokens.hpp"

/// Finds the form or chat that a request is for, and who is asking.
namespace reeve::api {

enum class page_kind { form, chat };

struct page_visit {
  automation_record automation;
  version_ptr version;
  std::string path;
  /// A member's id, or that of a public chat's visitor. Empty on a public form.
  std::string visitor;
  std::string cookie; ///< The `Set-Cookie` that keeps a public chat's visitor, or empty.

  [[nodiscard]] const automation_definition& definition() const { return version->definition; }
  [[nodiscard]] bool is_paused() const { return automation.state != automation_state::active; }
};

/// Refuses whoever may not use the page. On a page for members it sets the caller. For a worker.
page_visit open_visit(api_call& call, page_kind wanted);

pages::page_token new_page_token(const api_call& call, const page_visit& visit);

void send_html(const api_call& call, const page_visit& visit, int status, std::string html);

} // namespace reeve::api
