#include "runtime/engine/messages.hpp"

namespace reeve {

shard_id shard_of(const message& sent) {
  return std::visit(
      overloaded{[](const automation_message& to) { return shard_of(to.to); },
                 [](const run_message& to) { return shard_of(home_of(to.to.automation)); },
                 [](const courier_message& to) { return to.to; },
                 [](const auto& to) { return shard_of(home_of(to.to)); }},
      sent);
}

envelope& cover_of(message& sent) {
  return std::visit([](auto& inner) -> envelope& { return inner.cover; }, sent);
}

const letter* letter_in(const message& sent) {
  return std::visit(
      []<class Address, class Command>(const addressed<Address, Command>& to) -> const letter* {
        if constexpr (std::is_constructible_v<Command, letter>)
          return std::get_if<letter>(&to.command);
        else
          return nullptr;
      },
      sent);
}

message to_message(letter sent) {
  if (const auto run = sent.run; sent.is_for_run())
    return run_message{run, std::move(sent)};
  if (const auto home = sent.far_end(); sent.thread)
    return automation_message{home, std::move(sent)};
  const auto workspace = sent.workspace;
  return workspace_message{workspace, std::move(sent)};
}

message to_message(notice due, envelope cover) {
  const auto subject = due.subject;
  if (due.is_for_run())
    return run_message{subject, std::move(due), std::move(cover)};
  if (due.is_for_watcher())
    return watcher_message{subject.owner(), std::move(due), std::move(cover)};
  if (due.kind == notice_kind::dispatch_due)
    return courier_message{shard_of(home_of(subject.automation)), std::move(due), std::move(cover)};
  return automation_message{home_of(subject.automation), std::move(due), std::move(cover)};
}

} // namespace reeve
