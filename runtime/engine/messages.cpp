#include "runtime/engine/messages.hpp"

namespace reeve {

shard_id shard_of(const message& sent) {
  return shard_of(
      std::visit(overloaded{[](const automation_message& to) { return to.to; },
                            [](const run_message& to) { return home_of(to.to.automation); },
                            [](const workspace_message& to) { return home_of(to.to); }},
                 sent));
}

envelope& cover_of(message& sent) {
  return std::visit([](auto& inner) -> envelope& { return inner.cover; }, sent);
}

const letter* letter_in(const message& sent) {
  return std::visit(
      overloaded{[](const automation_message& /*to*/) -> const letter* { return nullptr; },
                 [](const auto& to) { return std::get_if<letter>(&to.command); }},
      sent);
}

message to_message(letter sent) {
  if (const auto workspace = sent.workspace; sent.is_for_ledger())
    return workspace_message{workspace, std::move(sent)};
  const auto run = sent.run;
  return run_message{run, std::move(sent)};
}

message to_message(notice due, envelope cover) {
  const auto subject = due.subject;
  if (due.is_for_run())
    return run_message{subject, std::move(due), std::move(cover)};
  return automation_message{home_of(subject.automation), std::move(due), std::move(cover)};
}

} // namespace reeve
