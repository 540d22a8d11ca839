#include "runtime/engine/decide.hpp"

#include "runtime/automation/decide.hpp"
#include "runtime/autopilot/decide.hpp"
#include "runtime/outgoing/decide.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/decide.hpp"
#include "runtime/views/runs.hpp"
#include "runtime/workspace/decide.hpp"

namespace reeve {
namespace {

constexpr duration idempotency_span = std::chrono::days{7};

/// Answers from an earlier request with the same key, if that is possible.
bool repeat_answer(turn& now, const idempotency_claim& claim, const idempotency_record& first) {
  if (first.request_hash != claim.request_hash) {
    now.refuse(409, "This Idempotency-Key was already used for a different request. Use a new key "
                    "for each new request.");
    return true;
  }
  if (first.status == remember_answer::unanswered)
    return false;
  const auto status = static_cast<int>(first.status);
  if (!first.run) {
    now.respond(status, open_sealed(first.sealed_body, now.node.sealer()));
    return true;
  }
  const auto run = find_run(now.rows, now.caller->workspace, *first.run);
  if (run)
    now.reply = answer_with_run(status, now.rows, now.node, *run);
  // A run that has been deleted took the key with it.
  return run.has_value();
}

void remember(turn& now, std::string key, const idempotency_claim& claim) {
  idempotency_record record{.expires_at = now.now + idempotency_span,
                            .request_hash = claim.request_hash,
                            .status = static_cast<std::uint32_t>(now.reply.status),
                            .run = now.reply.run};
  // Sealed, because a reply may exist to show a token.
  if (!record.run)
    record.sealed_body = now.node.sealer().seal(now.reply.body);
  now.rows.put(std::move(key), record, record.expires_at);
}

template <class Message>
void decide_once(turn& now, const Message& sent) {
  now.caller = sent.cover.caller;
  now.depth = sent.cover.depth;
  const auto& claim = sent.cover.claim;
  if (!claim)
    return decide(now, sent.to, sent.command);
  auto key = keys::idempotency(now.held.shard, claim->digest);
  const auto first = load<idempotency_record>(now.rows, key);
  if (first && first->expires_at > now.now && repeat_answer(now, *claim, *first))
    return;
  decide(now, sent.to, sent.command);
  if (!now.reply.refused())
    remember(now, std::move(key), *claim);
  else if (first) // A request that was refused does not use its key up.
    now.rows.erase(std::move(key));
}

} // namespace

void decide(turn& now, const message& sent) {
  std::visit([&](const auto& inner) { decide_once(now, inner); }, sent);
}

} // namespace reeve
