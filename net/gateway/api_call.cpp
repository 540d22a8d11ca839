#include "net/gateway/api_call.hpp"

#include "net/gateway/arguments.hpp"
#include "runtime/api/definitions.hpp"
#include "runtime/api/lookups.hpp"
#include "runtime/api/runs.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/base/text.hpp"
#include "runtime/kernel/operations.hpp"
#include "runtime/policy/disk_marks.hpp"
#include "runtime/webhook/chains.hpp"
#include "runtime/workspace/passes.hpp"

#include <spdlog/spdlog.h>

namespace reeve::api {
namespace {

server_response to_problem(int status, std::string_view reason, const diagnostics& errors) {
  return problem(status, reason, errors.empty() ? "" : "\"errors\":" + view_diagnostics(errors));
}

std::optional<idempotency_claim> claim_of(const api_call& call) {
  const auto& incoming = call.incoming();
  const auto& caller = *call.caller;
  const auto key = incoming.header("idempotency-key");
  if (key.empty() || incoming.method != "POST")
    return std::nullopt;
  std::string scope;
  append_number(scope, static_cast<std::uint64_t>(caller.workspace));
  append_number(scope, caller.number);
  for (const auto& segment : incoming.segments) {
    append_number(scope, segment.size());
    scope += segment;
  }
  constexpr std::size_t kept_bytes = 20;
  auto request_hash = sha256(incoming.body).substr(0, kept_bytes);
  if (query_flag(call, "dry_run"))
    request_hash += 'r';
  return idempotency_claim{sha256(scope.append("/").append(key)).substr(0, kept_bytes),
                           std::move(request_hash)};
}

} // namespace

void refuse(int status, std::string_view reason, const diagnostics& errors) {
  throw refusal{to_problem(status, reason, errors)};
}

void refuse_unknown(std::string_view kind, std::string_view name) {
  refuse(404, no_such(kind, name));
}

server_response to_response(response given) {
  if (given.refused())
    return to_problem(http_status(given.code), given.body, given.errors);
  server_response reply{http_status(given.code), std::move(given.body)};
  if (given.version != 0)
    reply.headers.emplace_back("ETag", fmt::format("\"{}\"", given.version));
  if (given.run)
    reply.headers.emplace_back("Location", "/v1/runs/" + to_string(*given.run));
  return reply;
}

std::shared_ptr<const workspace_view> api_call::home() const {
  const auto all = core().node().workspaces();
  return {all, &all->at(workspace())};
}

std::string_view api_call::bearer() const {
  constexpr std::string_view scheme = "Bearer ";
  const auto value = incoming().header("authorization");
  return equals_ignoring_case(value.substr(0, scheme.size()), scheme)
             ? trim(value.substr(scheme.size()))
             : std::string_view{};
}

bool api_call::is_revoked() const {
  const auto all = core().node().workspaces();
  return caller &&
         (session ? holder_of(*all, session->key) : all->member_with_key(bearer())) == nullptr;
}

void api_call::guarded(const handler& work) {
  try {
    work(*this);
  } catch (refusal& refused) {
    exchange->reply(std::move(refused.reply));
  } catch (const no_room& lack) {
    exchange->reply(problem(503, lack.what()));
  } catch (const resource_limit& limit) {
    exchange->reply(problem(413, fmt::format("Reeve could not do that: {}", limit.what())));
  } catch (const std::exception& failure) {
    spdlog::error("a request failed: {}", failure.what());
    exchange->reply(problem(503, fmt::format("Reeve could not do that: {}", failure.what())));
  }
}

void api_call::later(handler work, workers& pool) const {
  pool.post([call = *this, work = std::move(work)]() mutable {
    call.tier = work_tier::light;
    call.guarded(work);
  });
}

void api_call::later(handler work, work_tier wanted) const {
  later(std::move(work), wanted, {caller ? workspace() : workspace_id{}});
}

void api_call::later(handler work, work_tier wanted, const work_owner& owner) const {
  if (wanted == work_tier::light)
    return later(std::move(work));
  core().run_heavy(wanted, owner, [call = *this, work = std::move(work), wanted]() mutable {
    call.tier = wanted;
    call.guarded(work);
  });
}

void api_call::reply(const list_page& page) const {
  reply(200, object_writer{}
                 .raw("items", json_list(page.items))
                 .text_or_null("next_cursor", to_base32(page.next_cursor))
                 .finish());
}

message_envelope api_call::envelope(std::function<void(response)> then) const {
  if (!then)
    then = [exchange = exchange](response given) {
      exchange->reply(to_response(std::move(given)));
    };
  return {caller, claim_of(*this), std::move(then), depth_of_request(incoming().headers)};
}

automation_record api_call::automation_named(std::string_view name) const {
  auto found = look_up_automation(rows(), workspace(), name);
  if (!found)
    refuse_unknown("automation", name);
  return *std::move(found);
}

run_id api_call::run_id_named(std::string_view id) const {
  const auto parsed = parse_run_id(id);
  if (!parsed)
    refuse_unknown("run", id);
  return *parsed;
}

run_record api_call::run_named(std::string_view id) const {
  auto found = look_up_run(rows(), *caller, run_id_named(id));
  if (!found)
    refuse_unknown("run", id);
  return *std::move(found);
}

void require_current(const api_call& call) {
  if (!call.core().admin().is_current())
    refuse(503, "This node is out of touch with its database. Try again shortly, or try another.");
}

void refuse_credential(const api_call& call, std::string_view reason) {
  require_current(call);
  refuse(401, reason);
}

blob_pin store_blobs(const api_call& call, const new_blobs& made) {
  if (made.empty())
    return nullptr;
  const auto claimed = call.core().node().store_disk().claim(disk_use::new_work, size_of(made));
  return call.core().write_blobs(made);
}

message_envelope keeping(blob_pin pin, message_envelope envelope) {
  if (pin)
    envelope.reply = [pin = std::move(pin), reply = std::move(envelope.reply)](response given) {
      reply(std::move(given));
    };
  return envelope;
}

void tell_automation(const api_call& call, automation_command command, message_envelope envelope) {
  call.core().send(automation_message{home_of(call.workspace(), call.names.front()),
                                      std::move(command), std::move(envelope)});
}

void tell_workspace(const api_call& call, workspace_command command) {
  call.core().send(workspace_message{call.workspace(), std::move(command), call.envelope()});
}

void respond_once(const api_call& call,
                  std::function<void(api_call&, std::function<void(response)>)> work) {
  auto envelope = call.envelope();
  if (!envelope.claim) {
    auto own = call;
    return work(own, std::move(envelope.reply));
  }
  const auto keep = [call, envelope](response given) {
    call.core().send(
        workspace_message{call.workspace(), remember_response{std::move(given)}, envelope});
  };
  envelope.reply = [call, keep, work = std::move(work)](response first) {
    if (first.code == response_code::pending)
      call.later([keep, work](api_call& again) { work(again, keep); });
    else
      call.exchange->reply(to_response(std::move(first)));
  };
  call.core().send(workspace_message{call.workspace(), remember_response{}, std::move(envelope)});
}

} // namespace reeve::api
