#include "runtime/decide.hpp"

#include "runtime/api/approvals.hpp"
#include "runtime/api/http_status.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/automation/decide.hpp"
#include "runtime/automation/reads.hpp"
#include "runtime/events/decide.hpp"
#include "runtime/events/reads.hpp"
#include "runtime/ledger/decide.hpp"
#include "runtime/ledger/reads.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/decide.hpp"
#include "runtime/run/reads.hpp"
#include "runtime/watcher/decide.hpp"
#include "runtime/watcher/reads.hpp"
#include "runtime/workspace/decide.hpp"

namespace reeve {
namespace {

constexpr duration idempotency_span = std::chrono::days{7};

/// Like a run, an approval is shown afresh. A kept reply would hold its whole action, also after
/// its run has been deleted.
std::optional<approval_id> approval_in_reply_to(const message& sent) {
  const auto* to_run = std::get_if<run_message>(&sent);
  const auto* command =
      to_run != nullptr ? std::get_if<decide_approval>(&to_run->command) : nullptr;
  return command != nullptr ? std::optional{approval_id{command->stamp, to_run->to}} : std::nullopt;
}

bool show_approval(context& ctx, const approval_id& id) {
  const auto run = find_run(ctx.rows, *ctx.caller, id.run);
  const auto approval = run ? load<approval_record>(ctx.rows, keys::approval(id)) : std::nullopt;
  if (!run || !approval)
    return false;
  const auto& settings = ctx.workspaces->at(run->workspace).settings;
  ctx.respond(response_code::ok, view_approval_under(ctx.rows, settings, id, *approval, *run));
  return true;
}

/// Repeats the response to an earlier request with the same key, if that is possible.
bool repeat_response(context& ctx, const idempotency_claim& claim, const idempotency_record& first,
                     const std::optional<approval_id>& approval) {
  if (first.request_hash != claim.request_hash) {
    ctx.refuse(response_code::conflict,
               "This Idempotency-Key was already used for a different request. Use a new key "
               "for each new request.");
    return true;
  }
  const auto code = response_code_of(static_cast<int>(first.status));
  if (!code)
    return false;
  if (approval)
    return show_approval(ctx, *approval);
  if (!first.run) {
    ctx.respond(*code, open_sealed(first.sealed_body, ctx.node.sealer()));
    return true;
  }
  const auto run = find_run(ctx.rows, ctx.caller->workspace, *first.run);
  if (run)
    ctx.reply = response_with_run(*code, ctx.rows, ctx.node, *run);
  // Deleting a run frees its idempotency key.
  return run.has_value();
}

/// The row holds the HTTP status, or zero while the request has no response.
std::uint32_t stored_status(response_code code) {
  return code == response_code::pending ? 0 : static_cast<std::uint32_t>(http_status(code));
}

void remember(context& ctx, std::string key, const idempotency_claim& claim, bool keeps_body) {
  idempotency_record record{.expires_at = ctx.now + idempotency_span,
                            .request_hash = claim.request_hash,
                            .status = stored_status(ctx.reply.code),
                            .run = ctx.reply.run};
  // Sealed, because a reply may exist to show a token.
  if (keeps_body)
    record.sealed_body = ctx.node.sealer().seal(ctx.reply.body);
  ctx.rows.put(std::move(key), record, record.expires_at);
}

/// Takes in a timer or an outbox message. False if it was acted on before, or has been cancelled.
bool accept(context& ctx, const message_envelope& envelope) {
  // A message comes twice only if a crash kept it in the outbox, and then at the next start.
  constexpr duration remembered = std::chrono::days{90};
  if (const auto& key = envelope.timer_key; !key.empty()) {
    if (!ctx.rows.get(key))
      return false;
    ctx.rows.erase(key);
  }
  if (const auto& key = envelope.received_key; !key.empty()) {
    if (ctx.rows.get(key))
      return false;
    ctx.rows.put_bytes(key, std::string{record_format}, ctx.now + remembered);
  }
  return true;
}

template <class Message>
void decide_once(context& ctx, const Message& sent, const std::optional<approval_id>& approval) {
  if (!accept(ctx, sent.envelope))
    return;
  ctx.caller = sent.envelope.caller;
  ctx.depth = sent.envelope.depth;
  ctx.granted = sent.envelope.ticket;
  const auto& claim = sent.envelope.claim;
  if (!claim)
    return decide(ctx, sent.to, sent.command);
  auto key = keys::idempotency(ctx.lease.shard, claim->digest);
  const auto first = load<idempotency_record>(ctx.rows, key);
  if (first && first->expires_at > ctx.now && repeat_response(ctx, *claim, *first, approval))
    return;
  decide(ctx, sent.to, sent.command);
  if (!ctx.reply.refused())
    remember(ctx, std::move(key), *claim, !ctx.reply.run && !approval);
  else if (first) // A request that was refused does not use its key up.
    ctx.rows.erase(std::move(key));
}

} // namespace

void decide(context& ctx, const message& sent) {
  std::visit([&](const auto& inner) { decide_once(ctx, inner, approval_in_reply_to(sent)); }, sent);
}

std::vector<std::string> keys_read_by(const message& sent, instant now) {
  auto wanted = std::visit(
      overloaded{
          [](const automation_message& inner) { return keys_read_by(inner.command); },
          [](const run_message& inner) { return keys_read_by(inner.to); },
          [](const workspace_message& inner) { return std::vector{keys::workspace(inner.to)}; },
          [](const watcher_message& inner) { return keys_read_by(inner.to); },
          [](const dispatcher_message& inner) { return keys_read_by(inner.command); },
          [&](const ledger_message& inner) { return keys_read_by(inner.command, now); }},
      sent);
  const auto& envelope = envelope_of(sent);
  if (envelope.claim)
    wanted.push_back(keys::idempotency(shard_of(sent), envelope.claim->digest));
  for (const auto* key : {&envelope.timer_key, &envelope.received_key})
    if (!key->empty())
      wanted.push_back(*key);
  return wanted;
}

} // namespace reeve
