#pragma once

#include "net/gateway/page_visits.hpp"
#include "runtime/pages/form_page.hpp"

/// Takes what a person sends from a form or a chat to its automation.
namespace reeve::api {

/// What differs between the two. Each function runs on a worker, and the last two must respond.
struct page_behaviour {
  page_kind kind = page_kind::form;
  pages::sent_values (*read)(const page_visit&, const json::object& fields,
                             std::span<const stored_file> uploaded) = nullptr;
  /// Nothing was taken, so the page is shown again with what was typed.
  void (*show_again)(api_call&, const page_visit&, int status, const pages::draft&) = nullptr;
  /// `run` is set if the person waits for its `respond` step, which they do until then.
  void (*acknowledge)(api_call&, const page_visit&, std::optional<run_id> run,
                      instant until) = nullptr;
};

/// `page` must be a constant.
void take_post(api_call& call, const page_behaviour& page);

inline constexpr const char* paused_page = "This page is closed for now. Try again later.";

} // namespace reeve::api
