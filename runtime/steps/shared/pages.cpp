#include "runtime/steps/shared/pages.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/calls/paging.hpp"
#include "runtime/run/echoed_credentials.hpp"
#include "runtime/run/step_endings.hpp"
#include "runtime/steps/shared/redirects.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Pages that repeat one plain value, such as a status picked from each item, can be equal by
/// chance, so they do not count.
bool is_same_page(const json::array& earlier, const json::array& last) {
  return !last.empty() && (last.front().is_object() || last.front() != last.back()) &&
         earlier == last;
}

/// Pages that go round in a circle end at `max_pages`, unless a limit comes first.
result<json::array> join_pages(const active_step& step, page last) {
  auto& rows = step.run.ctx.rows;
  std::vector<std::string> page_keys;
  for (std::uint32_t number = 1; number < step.progress().pages; ++number)
    page_keys.push_back(step.key(keys::run_part::piece, number));
  rows.prefetch(page_keys);
  json::array items;
  const auto add = [&items](json::array& more) {
    std::move(more.begin(), more.end(), std::back_inserter(items));
  };
  for (auto& key : page_keys) {
    auto earlier = step.run.secrets.open(load_existing<large_text>(rows, key));
    if (is_same_page(earlier.as_array(), last.whole))
      return fault{"the same page came twice, so items would be repeated; check paginate.next, or "
                   "say when to stop with paginate.while"};
    add(earlier.as_array());
  }
  for (auto& key : page_keys)
    rows.erase(std::move(key));
  add(last.items);
  return items;
}

std::optional<std::uint32_t> limit_of(const reply_rules& rules) {
  const auto& rule = *rules.paging;
  if (rule.size_param.empty())
    return rule.limit;
  const auto arguments = rules.arguments();
  return arguments && arguments->is_object() ? limit_for(rule, arguments->get_object())
                                             : rule.limit;
}

void fail_as_too_long(const active_step& step, std::string message) {
  step.record().has_more = true;
  step_failed(step, error_cause::step_error, std::move(message));
}

} // namespace

void receive_page(const active_step& step, const reply_rules& rules, const http_response& response,
                  json::value reply) {
  const auto& rule = *rules.paging;
  auto& progress = step.at.step;
  paging_place place{.is_first = progress.call.pages == 0};
  if (const auto limit = limit_of(rules))
    place.items_wanted = *limit - std::min(*limit, progress.call.items_paged);
  auto page = read_page(rule, response.url, response, reply.at("body"), place);
  if (!succeeded(step, page))
    return;
  if (!page->warning.empty())
    step.run.warn(step.address(), std::move(page->warning));
  ++progress.call.pages;
  step.record().pages = progress.call.pages;
  step.record().has_more = !page->whole.empty();
  progress.call.items_paged += static_cast<std::uint32_t>(page->items.size());
  if (page->next_url.empty()) {
    auto items = join_pages(step, *std::move(page));
    if (!succeeded(step, items))
      return;
    reply.at("body") = *std::move(items);
    return finish_step(step, rules.output_from(std::move(reply)));
  }
  if (progress.call.pages >= rule.max_pages)
    return fail_as_too_long(
        step,
        fmt::format("there are more than {} pages; raise `paginate.max_pages`, or give a `limit`",
                    rule.max_pages));
  json::value items = std::move(page->items);
  remove_own_credentials(step, items);
  const large_text text = step.run.secrets.seal_if_hidden(std::move(items), is_sensitive(step));
  progress.gathered_bytes += text.size();
  if (progress.gathered_bytes > limits::body_bytes)
    return fail_as_too_long(step, output_too_large());
  step.run.ctx.rows.put(step.key(keys::run_part::piece, progress.call.pages), text);
  auto way = progress.call.next.value_or(redirect_state{});
  way.redirects = 0;
  go_on_at(step, page->next_url, std::move(way));
}

} // namespace reeve
