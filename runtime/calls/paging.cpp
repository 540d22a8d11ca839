#include "runtime/calls/paging.hpp"

#include "runtime/base/text.hpp"
#include "runtime/calls/url.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

constexpr auto npos = std::string_view::npos;

/// Takes the text up to the first of `stops` that is not in quotes, and leaves that stop in `rest`.
std::string_view take_until(std::string_view& rest, std::string_view stops) {
  bool quoted = false;
  std::size_t end = 0;
  for (; end < rest.size() && (quoted || stops.find(rest[end]) == npos); ++end) {
    if (rest[end] == '"')
      quoted = !quoted;
    else if (quoted && rest[end] == '\\')
      ++end;
  }
  const auto taken = rest.substr(0, end);
  rest.remove_prefix(taken.size());
  return taken;
}

bool says_rel_next(std::string_view parameter) {
  const auto equals = parameter.find('=');
  if (equals == npos || !equals_ignoring_case(trim(parameter.substr(0, equals)), "rel"))
    return false;
  auto value = to_lower(parameter.substr(equals + 1));
  std::replace(value.begin(), value.end(), '"', ' ');
  const auto relations = split(value, ' ');
  return std::find(relations.begin(), relations.end(), "next") != relations.end();
}

/// The target with the relation `next` in one `Link` header (RFC 8288); empty if there is none.
std::string_view next_in_link(std::string_view rest) {
  while (true) {
    const auto open = rest.find('<');
    const auto close = rest.find('>', open);
    if (close == npos)
      return {};
    const auto target = rest.substr(open + 1, close - open - 1);
    rest.remove_prefix(close + 1);
    take_until(rest, ";,");
    while (rest.starts_with(';')) {
      rest.remove_prefix(1);
      if (says_rel_next(take_until(rest, ";,")))
        return target;
    }
  }
}

std::string_view next_in_headers(const header_list& headers) {
  for (const auto& [name, value] : headers)
    if (equals_ignoring_case(name, "link"))
      if (const auto target = next_in_link(value); !target.empty())
        return target;
  return {};
}

/// The URL or cursor that `next` leads to; empty on the last page.
result<std::string> next_in_body(const path& next, bool is_cursor, const scope& body) {
  const auto* found = find_first(next, body);
  if (found == nullptr || found->is_null() || (found->is_bool() && !found->get_bool()))
    return std::string{};
  if (is_text(*found) || (is_cursor && is_number(*found)))
    return to_display(*found);
  return fault{fmt::format("paginate.next ({}) is {}, but it must be a URL, or a cursor together "
                           "with paginate.param",
                           next.to_string(), describe_type(*found))};
}

result<std::string> follow(std::string_view url, std::string_view base, std::string_view target) {
  auto next = resolve_url(base, target);
  if (!next)
    return fault{"the next page cannot be read: " + next.error().message};
  if (const auto origin = origin_of(*next); origin != origin_of(url))
    return fault{fmt::format("the next page is at {}, but paging stays on the first page's origin, "
                             "{}",
                             shorten(origin, 200), origin_of(url))};
  return next;
}

result<std::string> find_next_url(const pagination& rule, std::string_view url,
                                  const http_response& response, const scope& body) {
  if (rule.more && !rule.more->matches(body))
    return std::string{};
  const bool is_cursor = rule.next && !rule.param.empty();
  auto target = rule.next ? next_in_body(*rule.next, is_cursor, body)
                          : result<std::string>{std::string{next_in_headers(response.headers)}};
  if (!target || target->empty())
    return target;
  if (is_cursor)
    return clean_url(with_parameter(url, rule.param, *target));
  if (rule.next && target->find_first_of("/?") == npos)
    return fault{fmt::format("paginate.next ({}) holds a cursor, not a URL; name the query "
                             "parameter that takes it in paginate.param",
                             rule.next->to_string())};
  const auto reached = clean_url(response.url);
  return follow(url, reached ? *reached : url, *target);
}

result<json::array> find_items(const path& items, const scope& body) {
  const auto found = find_all(items, body);
  if (std::find(items.segments.begin(), items.segments.end(), path::segment{every_element{}}) !=
      items.segments.end()) {
    json::array picked;
    for (const auto* item : found)
      picked.push_back(*item);
    return picked;
  }
  if (!found.empty() && found.front()->is_array())
    return found.front()->get_array();
  // Services written in Go send an empty list as null.
  if (!found.empty() && found.front()->is_null())
    return json::array{};
  return fault{fmt::format("{} is {}, not a list; set paginate.items to the path of the list in "
                           "the page's body",
                           items.segments.empty() ? "the body" : items.to_string(),
                           found.empty() ? "missing" : describe_type(*found.front()))};
}

} // namespace

result<page> read_page(const pagination& rule, std::string_view url, const http_response& response,
                       const json::value& body) {
  if (response.status == 204)
    return page{};
  const value_scope data{body};
  auto items = find_items(rule.items, data);
  if (!items)
    return items.error();
  auto next_url = find_next_url(rule, url, response, data);
  if (!next_url)
    return next_url.error();
  if (*next_url == url)
    return fault{"the next page is this page again; check paginate.next, or say when to stop with "
                 "paginate.while"};
  return page{*std::move(items), *std::move(next_url)};
}

} // namespace reeve
