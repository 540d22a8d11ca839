#pragma once

#include "runtime/model/call.hpp"
#include "runtime/model/request_template.hpp"

namespace reeve {

struct page {
  json::array items;
  std::string next_url; ///< Empty on the last page.
  std::string warning;  ///< Set if this page looks like the last but may not be.
  json::array whole;    ///< All of the page's items, if the page reaches the limit.
};

struct paging_place {
  bool is_first = true;
  std::optional<std::uint32_t> items_wanted; ///< What is left of the limit.
};

/// Reads the reply to the request for `url`, whose parsed body is `body`. It is a fault if the
/// items are no list, if the next page is this one again or has another origin than `url`, or if
/// `while` cannot be decided or promises a page that is not found.
result<page> read_page(const pagination& rule, std::string_view url, const http_response& response,
                       const json::value& body, paging_place place = {});

bool links_to_next_page(std::string_view link_header);

/// How many items a call of a tool lists at most: the lower of the rule's limit and the argument
/// `limit`, which is called `max_items` if the service has that name for a page's size.
std::optional<std::uint32_t> limit_for(const pagination& rule, const json::object& arguments);

/// For a tool with a `page_size`, adds that to the arguments, and takes the call's limit out.
std::optional<fault> ask_for_page_size(const pagination& rule, json::object& arguments);

} // namespace reeve
