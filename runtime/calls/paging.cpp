#include "runtime/calls/paging.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/expression/literals.hpp"
#include "runtime/expression/verdict.hpp"
#include "runtime/formats/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

namespace reeve {
namespace {

/// Takes the text up to the first of `stops` that is not in quotes, and leaves that stop in `rest`.
std::string_view take_until(std::string_view& rest, std::string_view stops) {
  bool quoted = false;
  std::size_t end = 0;
  for (; end < rest.size() && (quoted || stops.find(rest[end]) == std::string_view::npos); ++end) {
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
  if (equals == std::string_view::npos ||
      !equals_ignoring_case(trim(parameter.substr(0, equals)), "rel"))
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
    if (close == std::string_view::npos)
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

/// The part of the path that leads to the first list it indexes, or the whole path if there is
/// none.
path way_to_list(path whole) {
  whole.segments.erase(std::ranges::find_if_not(whole.segments,
                                                [](const path::segment& one) {
                                                  return std::holds_alternative<std::string>(one);
                                                }),
                       whole.segments.end());
  return whole;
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
  const bool is_cursor = rule.next && !rule.param.empty();
  auto target = rule.next ? next_in_body(*rule.next, is_cursor, body)
                          : result<std::string>{std::string{next_in_headers(response.headers)}};
  if (!target || target->empty())
    return target;
  // A service's cursor 0 leads back to the start, but an item's own id may well be 0.
  if (is_cursor && *target == "0" && way_to_list(*rule.next).segments == rule.next->segments)
    return std::string{};
  if (is_cursor)
    return clean_url(with_parameter(url, rule.param, *target));
  if (rule.next && target->find_first_of("/?") == std::string_view::npos)
    return fault{fmt::format("paginate.next ({}) holds a cursor, not a URL; name the query "
                             "parameter that takes it in paginate.param",
                             rule.next->to_string())};
  const auto reached = clean_url(response.url);
  return follow(url, reached ? *reached : url, *target);
}

/// A path into an empty list reaches nothing, though it is spelt rightly.
bool is_missing(const path& wanted, const scope& body) {
  if (find_first(wanted, body) != nullptr)
    return false;
  const auto* list = find_first(way_to_list(wanted), body);
  // Services written in Go send an empty list as null.
  return list == nullptr || !(list->is_null() || (list->is_array() && list->get_array().empty()));
}

result<json::array> find_items(const path& items, const scope& body) {
  const auto found = find_all(items, body);
  const bool picks = std::ranges::count(items.segments, path::segment{every_element{}}) > 0;
  if (picks && !is_missing(items, body)) {
    json::array picked;
    for (const auto* item : found)
      picked.push_back(*item);
    return picked;
  }
  if (!found.empty() && found.front()->is_array())
    return found.front()->get_array();
  if (!found.empty() && found.front()->is_null())
    return json::array{};
  return fault{fmt::format("{} is {}, not a list; set paginate.items to the path of the list in "
                           "the page's body",
                           items.segments.empty() ? "the body" : items.to_string(),
                           found.empty() ? "missing" : describe_type(*found.front()))};
}

bool reports_error(const json::value& body) {
  return std::ranges::any_of(std::array{"error", "errors"}, [&body](const char* name) {
    constexpr std::array<std::string_view, 6> no_error{"null", "false", "0", "", "[]", "{}"};
    const auto* said = member(body, name);
    return said != nullptr && std::ranges::count(no_error, to_display(*said)) == 0;
  });
}

/// Finds a test that compares `true` or `false` with a value that is neither, such as 1. Such a
/// test would end every list early.
const filter::node* find_odd_flag(const filter& more, const scope& body) {
  const filter::node* odd = nullptr;
  for_each_test(filter::node::root_of(more), [&](const filter::node& test) {
    const auto* value = test.literal.is_bool() ? find_first(test.subject, body) : nullptr;
    if (value == nullptr || test.kind == filter::node::operation::exists || value->is_structured())
      return;
    const auto text = to_lower(to_display(*value));
    // `next != false` is the way to test a cursor that is `false` at the end.
    const bool is_cursor_test = test.kind == filter::node::operation::not_equal && text != "0";
    if (text != "true" && text != "false" && text != "null" && !is_cursor_test)
      odd = &test;
  });
  return odd;
}

/// Its faults quote no value, since the reply may be a `sensitive` step's.
result<bool> says_more(const filter& more, const scope& body) {
  for (const auto& wanted : required_paths(more))
    if (is_missing(wanted, body))
      return fault{fmt::format("paginate.while names {0}, which this page lacks; correct it, or if "
                               "the last page leaves it out, begin with `{0} exists and`",
                               wanted.to_string())};
  if (const auto* odd = find_odd_flag(more, body))
    return fault{fmt::format("paginate.while needs true or false, but {0} is neither; compare it "
                             "with what the service sends, as in `{0} == 1`",
                             odd->subject.to_string())};
  const auto decided = more.decide(body);
  if (!decided)
    return fault{"paginate.while cannot be decided: this page has a value that its `<`, `<=`, `>` "
                 "or `>=` cannot put in order"};
  return *decided;
}

/// Whether `while` only says where to stop, without promising another page. That is so for a test
/// of the items themselves, such as of the last one's age. For a test that only counts the items,
/// it is so until a next page has been seen.
bool only_sets_an_end(const pagination& rule, const filter& more, bool is_first_page) {
  const auto list = way_to_list(rule.items).segments;
  const auto is_in_items = [&list](const path& wanted) {
    return wanted.segments.size() > list.size() && way_to_list(wanted).segments == list;
  };
  return std::ranges::all_of(more.paths(), is_in_items) &&
         (!is_first_page || !required_paths(more).empty());
}

std::string no_next_page(const pagination& rule) {
  if (rule.next)
    return fmt::format("paginate.next ({}) gives no next page", rule.next->to_string());
  return "no `Link` header gives a next page";
}

/// Whether the response says nothing about a next page. A service normally marks the end of its
/// list with an empty `next`, or with links of other kinds.
bool is_silent_on_next(const pagination& rule, const http_response& response, const scope& body) {
  return rule.next ? is_missing(*rule.next, body) : !find_header(response.headers, "link");
}

/// Sets the page's `next_url` and `warning`.
std::optional<fault> find_way_on(const pagination& rule, std::string_view url,
                                 const http_response& response, const scope& body, bool is_first,
                                 page& read) {
  const auto more = rule.more ? says_more(*rule.more, body) : result<bool>{true};
  if (!more)
    return more.error();
  auto next_url = find_next_url(rule, url, response, body);
  const bool may_warn = is_first && !rule.is_ready_made && !read.items.empty();
  if (rule.more && !*more) {
    const auto paths = rule.more->paths();
    // Only an `exists` gets here with a missing path. A cursor from the items is always found.
    if (may_warn && next_url && !next_url->empty() &&
        (!rule.next || way_to_list(*rule.next).segments == rule.next->segments) &&
        std::ranges::all_of(paths, [&](const path& one) { return is_missing(one, body); }))
      read.warning = "only the first page was read: it leads to a next one, but has nothing that "
                     "paginate.while names";
    return std::nullopt;
  }
  if (!next_url)
    return next_url.error();
  if (*next_url == url)
    return fault{"the next page is this page again; check paginate.next, or say when to stop with "
                 "paginate.while"};
  read.next_url = *std::move(next_url);
  if (!read.next_url.empty())
    return std::nullopt;
  if (rule.more && !only_sets_an_end(rule, *rule.more, is_first))
    return fault{fmt::format("paginate.while says that there is more, but {}; set paginate.next to "
                             "the path of the next page's URL, cursor or number",
                             no_next_page(rule))};
  if (may_warn && is_silent_on_next(rule, response, body))
    read.warning = fmt::format("only the first page was read, since {}; if the service has more, "
                               "correct paginate.next, and if it says so, add paginate.while",
                               no_next_page(rule));
  return std::nullopt;
}

std::string_view limit_argument(const pagination& rule) {
  return rule.size_param == "limit" ? "max_items" : "limit";
}

/// Nothing if it is no whole number from 1.
std::optional<std::uint32_t> as_limit(const json::value& given) {
  const auto number = to_integer(given).value_or(0);
  if (number < 1)
    return std::nullopt;
  return static_cast<std::uint32_t>(
      std::min<std::int64_t>(number, std::numeric_limits<std::uint32_t>::max()));
}

} // namespace

bool links_to_next_page(std::string_view link_header) {
  return !next_in_link(link_header).empty();
}

std::optional<std::uint32_t> limit_for(const pagination& rule, const json::object& arguments) {
  const auto* given =
      rule.size_param.empty() ? nullptr : arguments.if_contains(limit_argument(rule));
  const auto asked = given != nullptr ? as_limit(*given) : std::nullopt;
  if (asked && rule.limit)
    return std::min(*asked, *rule.limit);
  return asked ? asked : rule.limit;
}

std::optional<fault> ask_for_page_size(const pagination& rule, json::object& arguments) {
  if (rule.size_param.empty())
    return std::nullopt;
  const auto name = limit_argument(rule);
  if (const auto* given = arguments.if_contains(name);
      given != nullptr && !given->is_null() && !as_limit(*given))
    return fault{fmt::format("the argument `{}` must be a whole number from 1", name)};
  const auto size = std::min(rule.size, limit_for(rule, arguments).value_or(rule.size));
  arguments.erase(name);
  if (auto& asked = arguments[rule.size_param]; asked.is_null())
    asked = std::int64_t{size};
  return std::nullopt;
}

result<page> read_page(const pagination& rule, std::string_view url, const http_response& response,
                       const json::value& body, paging_place place) {
  if (response.status == 204)
    return page{};
  const value_scope data{body};
  auto items = find_items(rule.items, data);
  if (!items)
    return items.error();
  page read{.items = *std::move(items)};
  const auto* list = find_first(way_to_list(rule.items), data);
  const bool is_null = list != nullptr && list->is_null();
  if (is_null && reports_error(body))
    return fault{
        fmt::format("a page reports an error, and its {} is null", rule.items.to_string())};
  if (place.items_wanted && read.items.size() >= *place.items_wanted) {
    read.whole = read.items;
    read.items.resize(*place.items_wanted);
    return read;
  }
  if (auto wrong = find_way_on(rule, url, response, data, place.is_first, read))
    return *std::move(wrong);
  if (is_null && !place.is_first && !rule.more && is_silent_on_next(rule, response, data))
    read.warning = "the list may be cut short: a page has null for its items, and does not say "
                   "that it is the last";
  return read;
}

} // namespace reeve
