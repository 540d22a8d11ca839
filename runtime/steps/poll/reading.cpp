#include "runtime/steps/poll/reading.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/records/poll.hpp"
#include "runtime/steps/action.hpp"
#include "runtime/steps/files/parse.hpp"
#include "runtime/steps/http/http.hpp"
#include "runtime/steps/poll/items.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace reeve {
namespace {

using reading::field;
using reading::object_reader;

constexpr std::array<std::string_view, 2> order_names{"newest_first", "oldest_first"};
constexpr duration longest_poll = std::chrono::hours{1};

/// Lets `items` stand for `paginate.items`, since a paged read gives the joined list anyway.
void share_items_path(const field& http, const field& items) {
  auto* request = http && items ? http.value().if_object() : nullptr;
  auto* paging = request != nullptr ? request->if_contains("paginate") : nullptr;
  if (paging != nullptr && paging->is_object() && member(*paging, "items") == nullptr)
    paging->get_object()["items"] = items.value();
}

step read_request(const field& source, const step_reader& reader, const step_table& kinds) {
  reading::step_standings none;
  step made{.id = std::string{poll_read_id}, .kind_name = reader.key};
  made.scripts.name = made.id;
  made.kind = reader.read(source, {.kinds = &kinds,
                                   .standings = &none,
                                   .id = poll_read_id,
                                   .scripts = &made.scripts,
                                   .in_poll = true});
  if (const auto* http = kind_if<http_step>(made);
      http != nullptr && http->classed_as != action_class::read)
    source.refuse("a poll only reads; if this request changes nothing, add `class: read`");
  return made;
}

step read_parsing(const field& source, const path& reply, bool is_http) {
  const reading::step_standings none;
  step made{.id = std::string{poll_parse_id}, .kind_name = "parse"};
  made.scripts.name = made.id;
  made.kind = read_parse_of(value_template::of(reply), source,
                            {.steps = &none, .scripts = &made.scripts, .in_poll = true});
  if (is_http)
    made.condition = {*filter::parse(fmt::format(
        "{0} != {1} and {0} != {2}", fmt::format(R"(steps["{}"].output.status)", poll_read_id),
        statuses_without_list[0], statuses_without_list[1]))};
  return made;
}

bool is_feed(const json::value& parsing) {
  return parsing == json::value("feed") || text_member(parsing, "as") == "feed";
}

/// The order in which keys are written means nothing.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the definition nests.
std::string in_key_order(const json::value& value) {
  std::vector<std::string> parts;
  if (const auto* members = value.if_object()) {
    for (const auto& entry : *members)
      parts.push_back(to_json(json::value(entry.key())) + in_key_order(entry.value()));
    std::ranges::sort(parts);
  } else if (const auto* elements = value.if_array()) {
    std::ranges::transform(*elements, std::back_inserter(parts), in_key_order);
  } else {
    return to_json(value);
  }
  return fmt::format("{}{})", value.is_object() ? '{' : '[', fmt::join(parts, ","));
}

/// Leaves out what does not change the list. A poll that failed at `max_pages` must find its new
/// items once that is raised.
std::string describe_read(const json::value& stimulus) {
  json::object bearing;
  for (const auto* key : {"http", "action", "parse", "items", "id"})
    if (const auto* value = member(stimulus, key); value != nullptr && !value->is_null())
      bearing[key] = *value;
  if (auto* http = bearing.if_contains("http"); http != nullptr && http->is_object()) {
    http->get_object().erase("cost_usd");
    if (auto* paging = http->get_object().if_contains("paginate");
        paging != nullptr && paging->is_object())
      paging->get_object().erase("max_pages");
  }
  return in_key_order(bearing);
}

std::vector<std::string> variables_in(const std::string& text) {
  static const RE2 variable{R"(\bvars(?:\.|\[\\?["'])(\w+))"};
  std::vector<std::string> names;
  re2::StringPiece rest{text};
  for (std::string name; RE2::FindAndConsume(&rest, variable, &name);)
    names.push_back(name);
  return names;
}

} // namespace

void read_poll_steps(object_reader& keys, const step_table& kinds, poll_stimulus& poll) {
  const auto http = keys.get("http");
  const auto action = keys.get("action");
  const auto parse = keys.get("parse");
  const auto items = keys.get("items");
  auto picker = std::make_shared<poll_items_step>();
  picker->is_of_http = static_cast<bool>(http);
  picker->reply.segments = {"steps", std::string{poll_read_id}, "output"};
  if (http)
    picker->reply.segments.emplace_back("body");
  if (static_cast<bool>(http) == static_cast<bool>(action))
    keys.whole().refuse("a poll takes exactly one read: `http` or `action`");
  share_items_path(http, items);
  const auto& read = http ? http : action;
  if (read)
    poll.steps.push_back(read_request(read, http ? http_reader : action_reader, kinds));
  if (const auto timeout = keys.get("timeout").positive_span(); !poll.steps.empty())
    poll.steps.front().timeout = timeout;
  picker->items = reading::read_path(items).value_or(path{});
  if (const auto* request = http ? kind_if<http_step>(poll.steps.front()) : nullptr;
      request != nullptr && request->paginate) {
    if (parse)
      parse.refuse("`paginate` reads JSON pages, so nothing is left to parse");
    if (items && picker->items.segments != request->paginate->items.segments)
      items.refuse("the list is that of `paginate.items`, so leave this out");
    picker->items = {};
  }
  if (parse) {
    poll.steps.push_back(read_parsing(parse, picker->reply, picker->is_of_http));
    if (!items && is_feed(parse.value()))
      picker->items.segments = {"items"};
    picker->reply.segments = {"steps", std::string{poll_parse_id}, "output"};
  }
  const reading::step_standings none;
  picker->id_scripts.name = fmt::format("{}.id", poll_items_id);
  picker->id = read_key_template(
      keys.require("id"),
      {.steps = &none, .in_each = true, .scripts = &picker->id_scripts, .in_poll = true},
      reading::key_use::must_vary);
  picker->is_oldest_first =
      keys.get_or_fill("order", json::value(order_names[0])).choice(order_names) == 1U;
  poll.steps.push_back({.id = std::string{poll_items_id}, .kind = std::move(picker)});
  const auto described = describe_read(keys.whole().value());
  poll.digest = sha256(described);
  poll.reads_since = described.find("poll.since") != std::string::npos;
  poll.variables = variables_in(described);
}

automation_definition as_poll(automation_definition automation) {
  // An edit may have ended the polling, and a poll that is still open is held to its controls.
  const auto* poll = automation.poll();
  automation.steps = poll != nullptr ? poll->steps : std::vector<step>{};
  automation.has_on_failure = false;
  automation.output.reset();
  automation.thread.reset();
  automation.budget.wall_clock = longest_poll;
  automation.budget.count_approval_time = false;
  return automation;
}

} // namespace reeve
