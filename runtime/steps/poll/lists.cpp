#include "runtime/steps/poll/lists.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/calls/paging.hpp"
#include "runtime/expression/time_parse.hpp"
#include "runtime/run/rendering.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace {

/// Such as the `status` or the `headers` of an `http` read.
const json::value* part_of_reply(const run_scope& data, std::string name) {
  return find_first({{"steps", std::string{poll_read_id}, "output", std::move(name)}}, data);
}

/// These say so in the same words at many services, and mean nothing else at any.
bool says_there_is_more(const json::value& body) {
  const auto is_true = [&body](std::string_view name) {
    const auto* said = member(body, name);
    return said != nullptr && *said == json::value(true);
  };
  return is_true("has_more") || is_true("hasMore") || !text_member(body, "nextPageToken").empty() ||
         !text_member(body, "@odata.nextLink").empty();
}

path joined(path start, const path& rest) {
  start.segments.insert(start.segments.end(), rest.segments.begin(), rest.segments.end());
  return start;
}

fault why_no_list(const poll_items_step& rule, const json::value& reply,
                  const std::optional<found_value>& found) {
  if (is_text(reply) && trim(reply.get_string()).empty())
    return {"the reply is empty, so it is not known what the list holds"};
  if (!reply.is_structured() || is_file(reply))
    return {
        "the reply is no JSON list or object; say what it is with `parse`, as in `parse: feed`"};
  if (rule.items.segments.empty())
    return {"the reply is an object, not a list; set `items` to the path of the list in it"};
  return {fmt::format("`items` must lead to a list in the reply's body, but {} is {}",
                      rule.items.to_string(), found ? describe_type(found->get()) : "missing")};
}

result<json::value> list_in(const poll_items_step& rule, const scope& data) {
  const auto* reply = find_first(rule.reply, data);
  auto items = rule.items;
  // A step would write `body.orders`, and `paginate` just `orders`.
  if (rule.is_of_http && items.name_at(0) == "body" && reply != nullptr &&
      member(*reply, "body") == nullptr)
    items.segments.erase(items.segments.begin());
  auto found = look_up(joined(rule.reply, items), data);
  // Services written in Go send an empty list as null.
  if (found && found->get().is_null())
    return json::value(json::array{});
  if (found && found->get().is_array())
    return std::move(*found).release();
  return why_no_list(rule, reply != nullptr ? *reply : json::value{}, found);
}

} // namespace

result<polled_list> find_polled_list(const active_step& step, const poll_items_step& rule) {
  const auto read = step.run.find_step(std::string{poll_read_id}).value();
  polled_list list{.was_paged = read.pages > 1, .has_more = read.has_more};
  const auto data = step.data();
  if (rule.is_of_http) {
    const auto& headers = *part_of_reply(data, "headers");
    list.has_more |= read.pages == 0 && links_to_next_page(text_member(headers, "link"));
    if (const auto date = read_rfc2822_time(text_member(headers, "date")))
      list.service_time = *date;
    if (std::ranges::count(statuses_without_list, part_of_reply(data, "status")->to_number<int>()) >
        0)
      return list;
  }
  if (const auto* reply = find_first(rule.reply, data))
    list.has_more |= says_there_is_more(*reply);
  auto items =
      render_guarded(step.data(), [&rule](const scope& seen) { return list_in(rule, seen); });
  if (!items)
    return items.error();
  if (const auto count = items->value.get_array().size(); count > limits::items_in_poll)
    return fault{fmt::format("a poll lists at most {} items, but there are {}; ask for fewer, as "
                             "with `poll.since`",
                             limits::items_in_poll, count)};
  list.items = split_items(*std::move(items));
  return list;
}

} // namespace reeve
