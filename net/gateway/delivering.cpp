#include "net/gateway/delivering.hpp"

#include "net/gateway/arguments.hpp"
#include "net/gateway/hook_callers.hpp"
#include "net/gateway/slack.hpp"
#include "net/gateway/uploaded_bodies.hpp"
#include "runtime/automation/preparing.hpp"
#include "runtime/definition/sender.hpp"
#include "runtime/rows/read_together.hpp"
#include "runtime/webhook/hub_challenge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace reeve::api {
namespace {

constexpr const char* accepted_body = R"({"accepted":true})";

struct delivery {
  delivery_endpoint used;
  work_owner owner; ///< Without an automation if it is a connector's event.
  std::shared_ptr<const connector_definition> connector; ///< Null for a plain webhook.
  instant received;
  raw_body body;
  body_files files; ///< Those that the body names, once it has been read.
};

const webhook_stimulus& hook_of(const recipient& to) {
  return std::get<webhook_stimulus>(to.version->definition.stimulus);
}

/// What a connector's events are checked against.
webhook_stimulus hook_of(const connector_definition& connector) {
  return {.sender = connector.sender,
          .signing_secret = connector.signing_secret,
          .settings = connector.settings};
}

/// None if the automation takes no deliveries from `connector`, which is empty for a plain webhook.
std::optional<recipient> as_recipient(const api_call& call, row_source& rows,
                                      const std::optional<automation_record>& automation,
                                      std::string_view connector) {
  if (!automation)
    return std::nullopt;
  auto version = call.core().node().definitions().get(rows, automation->id, automation->version);
  const auto* hook = std::get_if<webhook_stimulus>(&version->definition.stimulus);
  // The invalid part may be its webhook, and a sender that gets 404 does not try again.
  if (hook == nullptr && connector.empty() && !version->fault.empty())
    refuse(503, "This automation no longer validates. Try again once it is mended.");
  if (hook == nullptr || hook->connector != connector || hook->page)
    return std::nullopt;
  return recipient{automation->id, automation->version, std::move(version)};
}

std::vector<recipient> find_recipients(const api_call& call, const delivery& came) {
  const auto connector = came.connector ? came.connector->name : "";
  const auto ids = came.connector ? listeners_of(call.rows(), came.owner.workspace, connector)
                                  : std::vector{came.owner.automation};
  std::vector<recipient> found;
  constexpr std::size_t most_together = 128;
  for (std::size_t first = 0; first < ids.size(); first += most_together)
    read_together(call.rows(), std::min(most_together, ids.size() - first),
                  [&](row_source& rows, std::size_t index) {
                    const auto automation = find_automation(rows, ids[first + index]);
                    if (auto one = as_recipient(call, rows, automation, connector))
                      found.push_back(*std::move(one));
                  });
  return found;
}

/// The response to the sender once the delivery is stored, whether or not it starts a run.
server_response reply_to(const inspected_delivery& inspected, const delivery_endpoint& used) {
  return std::visit(overloaded{[](const refused_delivery& refused) {
                                 return problem(http_status(refused.code), refused.reason);
                               },
                               [](const handshake& shake) {
                                 return server_response{.body = shake.body,
                                                        .content_type = shake.is_text
                                                                            ? "text/plain"
                                                                            : "application/json",
                                                        .headers = shake.headers};
                               },
                               [&](const accepted_delivery& /*accepted*/) {
                                 return server_response{used.accepted_status, accepted_body};
                               }},
                    inspected);
}

/// The refusal is permanent only for a chain of runs that is too long, or a body that is too large.
server_response refusal_of(const response& stored) {
  using enum response_code;
  const bool is_passed_on =
      stored.code == conflict || stored.code == too_many || stored.code == too_large;
  return problem(is_passed_on ? http_status(stored.code) : 503, stored.body);
}

/// Responds to the sender once all who were told of its delivery have responded.
class pending_reply {
public:
  pending_reply(exchange_ptr exchange, server_response reply, std::size_t awaited, blob_pin pin)
      : exchange_(std::move(exchange)), reply_(std::move(reply)), awaited_(awaited),
        pin_(std::move(pin)) {}

  /// `instead` is set if the sender should not hear of success.
  void count_one(std::optional<server_response> instead = std::nullopt) {
    const std::lock_guard lock{mutex_};
    if (instead)
      reply_ = *std::move(instead);
    if (--awaited_ == 0)
      exchange_->reply(std::move(reply_));
  }

private:
  std::mutex mutex_;
  exchange_ptr exchange_;
  server_response reply_;
  std::size_t awaited_;
  blob_pin pin_;
};

/// A delivery once it has been read: a message for each recipient, and what they name.
struct delivery_messages {
  server_response reply;
  std::vector<take_delivery> messages;
  new_blobs blobs;
  std::optional<json::value> for_slack;   ///< The payload, if it may be a click or a mention.
  std::optional<instant> reply_wanted_by; ///< If set, `reply` is for a run that gives none.
};

refused_delivery too_much(const resource_limit& limit) {
  return {false, response_code::too_large, limit.what()};
}

/// For a delivery that is only logged.
delivery_messages same_for_all(const delivery& came, const std::vector<recipient>& all,
                               const inspected_delivery& inspected) {
  delivery_messages read{reply_to(inspected, came.used)};
  for (const auto& to : all)
    read.messages.push_back({to.automation, inspected});
  return read;
}

inspected_delivery inspect(const api_call& call, const delivery& came,
                           const workspace_view& workspace, const std::vector<recipient>& all,
                           file_sink& files) {
  const auto of_connector = came.connector ? hook_of(*came.connector) : webhook_stimulus{};
  const auto& hook = came.connector ? of_connector : hook_of(all.front());
  const auto text_of = [&](const credential& one) {
    return one.given() ? workspace.resolve(one) : std::nullopt;
  };
  const auto& incoming = call.incoming();
  if (is_hub_challenge(hook.sender, incoming.method, incoming.query))
    return answer_hub_challenge(hook.settings, text_of(hook.settings.verify_token), incoming.query);
  const auto url = call.core().node().public_url() + incoming.path + incoming.query_text;
  return inspect_delivery(hook, text_of(hook.signing_secret), incoming.headers, came.body,
                          came.received, incoming.query, &files, {incoming.method, url});
}

/// A sender that waits for a run, or that would show what it is told, is told nothing by default.
void plan_reply(delivery_messages& read, const delivery& came, const json::value& payload,
                const std::vector<recipient>& all) {
  const auto& habits =
      reply_habits_of(came.connector ? came.connector->sender : hook_of(all.front()).sender);
  if (!came.connector && all.front().version->definition.responds)
    read.reply_wanted_by = came.received + hook_of(all.front()).respond_within;
  const auto is_read =
      habits.is_read_if ? habits.is_read_if->decide(value_scope{payload}) : habits.is_always_read;
  if (read.reply_wanted_by || (is_read && *is_read))
    read.reply = empty_reply(habits);
}

/// Each listener's decision gets a copy of a small event.
void add_copies(delivery_messages& read, const delivery& came, const accepted_delivery& event,
                const std::vector<recipient>& all) {
  for (const auto& to : all) {
    auto own = for_listener(event, came.connector->sender, hook_of(to));
    own.payload = event.payload;
    read.messages.push_back({to.automation, std::move(own), came.body});
  }
}

void add_prepared(delivery_messages& read, const api_call& call, delivery& came,
                  const workspace_view& workspace, const accepted_delivery& event,
                  const std::vector<recipient>& all) {
  payload_preparer preparer{call.core().node(),
                            call.rows(),
                            workspace,
                            {.body = stored_body::of(std::move(came.body)),
                             .headers = to_json(event.headers),
                             .query = event.query,
                             .files = came.files.files},
                            event.payload,
                            all};
  for (const auto& to : all) {
    // If the payload is too large to be stored, it is so for all.
    begin_step_work();
    preparer.stored_for(to);
    try {
      auto own = came.connector ? for_listener(event, came.connector->sender, hook_of(to))
                                : without_payload(event);
      auto prepared = preparer.prepare(to, own, call.core().now());
      read.messages.push_back({to.automation, std::move(own), {}, std::move(prepared)});
    } catch (const resource_limit& limit) {
      // One listener's costly filter must not keep the event from the others.
      if (!came.connector)
        throw;
      // The sender hears of success, so the body is kept for a replay.
      begin_step_work();
      auto own = without_payload(event);
      own.filtered = fmt::format("it could not be tested: {}", limit.what());
      auto prepared = preparer.prepare(to, own, call.core().now());
      read.messages.push_back({to.automation, std::move(own), {}, std::move(prepared)});
    }
  }
  read.blobs = preparer.blobs();
}

/// In the light tier this takes the body only once it can no longer throw `needs_tier`.
delivery_messages read_for(const api_call& call, delivery& came, const workspace_view& workspace,
                           const std::vector<recipient>& all) {
  body_file_sink files{call, came.owner.workspace};
  auto inspected = inspect(call, came, workspace, all, files);
  auto* accepted = std::get_if<accepted_delivery>(&inspected);
  if (accepted == nullptr)
    return same_for_all(came, all, inspected);
  if (auto found = files.take(); !found.files.empty()) {
    came.body = as_json_body(accepted->payload);
    came.files = std::move(found);
  }
  delivery_messages read{reply_to(inspected, came.used)};
  plan_reply(read, came, accepted->payload, all);
  if (call.tier != work_tier::light)
    add_prepared(read, call, came, workspace, *accepted, all);
  else if (came.connector)
    add_copies(read, came, *accepted, all);
  else
    read.messages.push_back({all.front().automation, std::move(*accepted), std::move(came.body)});
  if (came.connector && came.connector->capabilities.slack_app)
    read.for_slack = std::move(accepted->payload);
  return read;
}

/// For the one recipient of a delivery whose sender waits for its run.
void send_and_await(api_call call, const delivery& came, delivery_messages read) {
  auto& only = read.messages.front();
  if (!claim_held_share(call, {came.owner.workspace, only.automation}))
    refuse_to_hold();
  only.reply_wanted_by = read.reply_wanted_by;
  auto then =
      [call, used = came.used, workspace = came.owner.workspace,
       until = read.reply_wanted_by.value(), empty = std::move(read.reply),
       pins = std::pair{store_blobs(call, read.blobs), came.files.pin}](const response& stored) {
        if (stored.refused())
          call.exchange->reply(stored.code == response_code::not_found ? used.unknown()
                                                                       : refusal_of(stored));
        else if (stored.run)
          send_reply_to_sender(call, workspace, *stored.run, until, empty);
        else
          call.exchange->reply(empty);
      };
  const auto home = home_of(only.automation);
  call.core().send(automation_message{home, std::move(only), {.reply = std::move(then)}});
}

/// Tells all recipients side by side.
void send_all(const api_call& call, const delivery& came, const workspace_view& workspace,
              delivery_messages read) {
  if (read.reply_wanted_by)
    return send_and_await(call, came, std::move(read));
  const auto pending = std::make_shared<pending_reply>(
      call.exchange, std::move(read.reply), read.messages.size() + 1,
      std::make_shared<std::pair<blob_pin, blob_pin>>(store_blobs(call, read.blobs),
                                                      came.files.pin));
  // The listeners that stored it will recognise the sender's retry as a duplicate.
  const auto then = [pending, used = came.used,
                     is_event = came.connector != nullptr](const response& stored) {
    if (stored.code == response_code::not_found)
      pending->count_one(is_event ? std::nullopt : std::optional{used.unknown()});
    else
      pending->count_one(stored.refused() ? std::optional{refusal_of(stored)} : std::nullopt);
  };
  if (read.for_slack)
    take_from_slack(call, workspace, came.connector->name, *read.for_slack, then);
  for (auto& next : read.messages) {
    const auto home = home_of(next.automation);
    call.core().send(automation_message{home, std::move(next), {.reply = then}});
  }
  if (!read.for_slack)
    pending->count_one();
}

void deliver_in(work_tier tier, const api_call& call, delivery came);

void read_and_send(const api_call& call, delivery& came, const std::vector<recipient>& all) {
  if (!came.connector && all.empty())
    return call.exchange->reply(came.used.unknown());
  const auto workspaces = call.core().node().workspaces();
  const auto& workspace = workspaces->at(came.owner.workspace);
  delivery_messages read;
  try {
    std::optional<work_meter> light;
    if (call.tier == work_tier::light)
      light.emplace();
    read = read_for(call, came, workspace, all);
  } catch (const needs_tier& need) {
    return deliver_in(need.tier, call, std::move(came));
  } catch (const resource_limit& limit) {
    read = same_for_all(came, all, too_much(limit));
  }
  send_all(call, came, workspace, std::move(read));
}

/// It may wait long for its thread, so it looks for its recipients only there.
void deliver_in(work_tier tier, const api_call& call, delivery came) {
  const auto owner = came.owner;
  call.later(
      [kept = std::make_shared<delivery>(std::move(came))](api_call& again) {
        // The body is then freed on this thread, whoever drops the function.
        auto own = std::move(*kept);
        read_and_send(again, own, find_recipients(again, own));
      },
      tier, owner);
}

/// Its files are stored as they come, so they must not wait for a signature over all of them.
void deliver_streamed(api_call& call, const delivery_endpoint& used, const work_owner& owner,
                      const webhook_stimulus& hook) {
  if (!hook.sender.empty())
    refuse_streamed_body();
  store_body_files(call, owner, [used, owner](api_call& again, body_files files) {
    const auto tier = std::max(again.api->tier_for(again.incoming()), work_tier::medium);
    deliver_in(tier, again,
               {used, owner, nullptr, again.core().now(), take_body(again), std::move(files)});
  });
}

} // namespace

server_response delivery_endpoint::unknown() const {
  return kind == token_kind::hook_token
             ? server_response{accepted_status, accepted_body}
             : problem(404, "There is no such webhook. Its URL may have been rotated.");
}

void deliver_to_webhook(api_call& call, const delivery_endpoint& used,
                        const automation_record& automation) {
  auto to = as_recipient(call, call.rows(), automation, {});
  if (!to)
    return call.exchange->reply(used.unknown());
  if (!admit_caller(call, hook_of(*to)))
    return;
  if (call.incoming().is_streamed)
    return deliver_streamed(call, used, {automation.workspace, automation.id}, hook_of(*to));
  const auto tier = call.api->tier_for(call.incoming());
  delivery came{
      used, {automation.workspace, automation.id}, nullptr, call.core().now(), take_body(call)};
  if (tier == work_tier::light)
    read_and_send(call, came, {*std::move(to)});
  else
    deliver_in(tier, call, std::move(came));
}

void deliver_to_listeners(api_call& call, const delivery_endpoint& used, workspace_id workspace,
                          std::shared_ptr<const connector_definition> connector) {
  if (!admit_caller(call, hook_of(*connector)))
    return;
  if (call.incoming().is_streamed)
    refuse_streamed_body();
  const auto tier = call.api->tier_for(call.incoming());
  delivery came{used, {workspace}, std::move(connector), call.core().now(), take_body(call)};
  if (tier != work_tier::light)
    return deliver_in(tier, call, std::move(came));
  const auto all = find_recipients(call, came);
  // A compressed body may be far larger than its bytes.
  if (is_worth_sharing(came.body.bytes.size(), all.size()) ||
      (is_encoded(came.body) && all.size() > 1))
    deliver_in(work_tier::medium, call, std::move(came));
  else
    read_and_send(call, came, all);
}

} // namespace reeve::api
