#pragma once

#include "net/http/exchange.hpp"
#include "runtime/pages/html.hpp"

/// The responses of forms and chats, which people read in a browser.
namespace reeve::api {

pages::assets page_assets(bool with_script);

server_response html_reply(int status, std::string html);
/// Has the browser get that page, so that loading it again sends nothing.
server_response see_other(std::string location);

/// Turns each problem that is sent through it into a page.
exchange_ptr with_problems_as_pages(exchange_ptr exchange);

} // namespace reeve::api
