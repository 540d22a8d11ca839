// What people do with approvals.

#include "tests/simulation/people.hpp"

#include "runtime/records/stored_text.hpp"

namespace reeve::simulation {
namespace {

/// Perhaps corrects one line and drops another. Gives the charges that the person then means.
charges revise(stage& play, const approval_record& asked, decide_approval& decision) {
  const auto action = stored_json(asked.action.head());
  const auto& items = action.at("items").as_array();
  const auto perhaps_one = [&] { return play.one_in(4) ? play.below(items.size()) : SIZE_MAX; };
  const auto edited = items.empty() ? SIZE_MAX : perhaps_one();
  const auto dropped = items.empty() ? SIZE_MAX : perhaps_one();
  charges meant;
  for (std::uint32_t index = 0; index < items.size(); ++index) {
    auto cents = items[index].at("cents").to_number<std::int64_t>();
    if (index == edited)
      decision.edits[fmt::format("[{}].cents", index)] = ++cents;
    if (index == dropped)
      decision.drop.push_back(index);
    else
      meant[items[index].at("id").to_number<std::int64_t>()] = cents;
  }
  return meant;
}

} // namespace

void people::read_inbox() {
  for (const auto& [name, pending] : audit_->pending_approvals) {
    const auto& asked = pending.second;
    if (!approvals_seen_.emplace(name, asked.revision, asked.votes.size()).second)
      continue;
    // Now and then two people take it up, and one may come too late.
    const auto pause = play_->up_to(play_->one_in(8) ? 2min : 10s);
    for (auto left = play_->one_in(5) ? 2 : 1; left > 0; --left)
      play_->after(pause + play_->up_to(2ms), [this, pending = pending] {
        decide(pending.first, pending.second, pick_approver(pending.second));
      });
    // Somebody tries to make up the quorum alone.
    if (!asked.votes.empty() && play_->one_in(4))
      decide(pending.first, asked, members_.at(asked.votes.front().member - 1));
  }
}

people::person people::pick_approver(const approval_record& asked) {
  for (;;)
    if (auto one = play_->any_of(members_);
        std::ranges::count(asked.votes, one->number, &approval_vote::member) == 0)
      return one;
}

void people::decide(const approval_id& id, const approval_record& asked, const person& who) {
  if (asked.kind == approval_kind::in_doubt && play_->one_in(8))
    return cancel(id.run);
  const bool approves = !play_->one_in(6 * asked.terms.quorum);
  const bool skips = approves && asked.kind == approval_kind::in_doubt && play_->one_in(3);
  decide_approval decision{
      .stamp = id.stamp, .approve = approves, .skip = skips, .revision = asked.revision};
  if (skips)
    audit_->said_to_go_on_without(asked);
  else if (approves)
    audit_->said_yes(id, asked);
  if (approves && asked.terms.may_drop)
    audit_->agreed_to(id.run, who->number, revise(*play_, asked, decision));
  const bool is_vote = approves && !skips && asked.terms.quorum > 1;
  ask(run_message{id.run, std::move(decision), {who}},
      [this, id, approves, is_vote, member = who->number](const response& given) {
        if (given.refused())
          return;
        if (is_vote)
          audit_->acknowledged_vote(id, member);
        else
          audit_->acknowledged_decision(id, approves ? approval_status::approved
                                                     : approval_status::rejected);
      });
}

} // namespace reeve::simulation
