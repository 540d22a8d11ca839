#include "tests/simulation/feed.hpp"

#include <cctz/time_zone.h>

#include <ranges>

namespace reeve::simulation {
namespace {

constexpr std::size_t posts_per_page = 8;

std::size_t number_after(const std::string& url, std::string_view name) {
  const auto at = url.find(name);
  return at == std::string::npos ? 0 : std::stoull(url.substr(at + name.size()));
}

} // namespace

void feed::begin(std::function<instant()> clock) {
  clock_ = std::move(clock);
  change();
}

void feed::change() {
  if (!posts_.empty() && play_->one_in(3)) {
    auto& edited = play_->any_of(posts_);
    edited = {edited.number, clock_(), edited.edits + 1};
    return play_->note("item that was edited");
  }
  if (!posts_.empty() && play_->one_in(4)) {
    posts_.pop_back();
    has_removed_ = true;
    return play_->note("item that was removed");
  }
  // Some are listed a while after the time that they bear.
  for (auto left = play_->one_in(6) ? 20 : 1 + play_->below(3); left > 0; --left)
    posts_.push_back({++made_, clock_() - play_->up_to(1min)});
}

call_outcome feed::serve(const http_request& request) {
  if (play_->strikes("feed that fails", 10))
    return play_->one_in(2) ? call_outcome{call_failure{call_failure::kind::lost, "no reply", true}}
                            : http_response{play_->one_in(2) ? 500 : 404, {}, "", request.url};
  const auto offset = number_after(request.url, "offset=");
  if (offset > 0 && play_->strikes("list that shifts between pages", 3))
    change();
  const auto since = number_after(request.url, "since=");
  const bool is_blank = offset == 0 && play_->strikes("feed that is empty for once", 10);
  json::array page;
  std::size_t listed = 0;
  for (const auto& one : std::views::reverse(posts_))
    if (!is_blank && one.changed_at >= instant{std::chrono::seconds{since}} && listed++ >= offset &&
        page.size() < posts_per_page)
      page.emplace_back(json::object{{"id", fmt::format("p{}", one.number)}, {"edits", one.edits}});
  header_list headers{
      {"content-type", "application/json"},
      {"date", cctz::format("%a, %d %b %Y %H:%M:%S GMT", clock_(), cctz::utc_time_zone())}};
  if (listed > offset + posts_per_page)
    headers.emplace_back("link", fmt::format(R"(</feed?since={}&offset={}>; rel="next")", since,
                                             offset + posts_per_page));
  return http_response{200, std::move(headers), to_json(page), request.url};
}

void feed::see_run(const run_record& run) {
  const std::size_t number = std::stoull(run.title.substr(1));
  require(started_.insert(number).second, "repeated: the item {} started two runs", run.title);
  require(has_removed_ || number > last_started_, "out of order: the item {} came after p{}",
          run.title, last_started_);
  last_started_ = number;
  play_->note("run of a polled item");
}

bool feed::is_drained() const {
  return what_is_left().empty();
}

std::string feed::what_is_left() const {
  std::string left;
  for (const auto& one : posts_)
    if (!is_given_up_ && !started_.contains(one.number))
      left += fmt::format("the item p{} has no run; ", one.number);
  return left;
}

} // namespace reeve::simulation
