#include "actors/cluster/switchboard.hpp"

#include <spdlog/spdlog.h>

namespace reeve {

void switchboard::ask(const std::string& peer, const wire::request& asked, duration patience,
                      reply_function then) {
  const auto number = ++asked_;
  if (!link_->send(peer, wire::to_bytes(number, asked)))
    return link_->post([then = std::move(then)] { then(wire::no_reply{}); });
  open_.emplace(number, question{peer, clock::now() + patience, std::move(then)});
  plan_check();
}

void switchboard::tell(const std::string& peer, const wire::request& told) {
  link_->send(peer, wire::to_bytes(0, told));
}

void switchboard::receive(const std::string& peer, const std::string& bytes) {
  auto [number, is_reply, body] = wire::from_bytes(bytes);
  if (!body)
    spdlog::warn("another node sent what this one cannot read; finish the upgrade");
  if (is_reply) {
    if (const auto asked = open_.extract(number))
      asked.mapped().then(body ? std::get<wire::reply>(*std::move(body)) : wire::no_reply{});
    return;
  }
  auto respond = [link = link_, peer, number = number](const wire::reply& given) {
    if (number != 0)
      link->post([link, peer, bytes = wire::to_bytes(number, given)]() mutable {
        link->send(peer, std::move(bytes));
      });
  };
  if (body)
    serve_(peer, std::get<wire::request>(*std::move(body)), std::move(respond));
  else
    respond(wire::not_understood{});
}

void switchboard::part_from(const std::string& peer) {
  give_up_where([&](const question& one) { return one.peer == peer; });
}

void switchboard::give_up_where(const std::function<bool(const question&)>& is_hopeless) {
  std::vector<reply_function> hopeless;
  std::erase_if(open_, [&](const auto& entry) {
    return is_hopeless(entry.second) && (hopeless.push_back(entry.second.then), true);
  });
  for (const auto& then : hopeless)
    then(wire::no_reply{});
}

void switchboard::plan_check() {
  if (open_.empty() || std::exchange(check_planned_, true))
    return;
  link_->post_after(std::chrono::milliseconds{250}, [this] {
    check_planned_ = false;
    give_up_where([now = clock::now()](const question& one) { return one.deadline <= now; });
    plan_check();
  });
}

} // namespace reeve
