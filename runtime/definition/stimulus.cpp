#include "runtime/base/text.hpp"
#include "runtime/definition/callers.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/definition/sections.hpp"
#include "runtime/definition/sender.hpp"
#include "runtime/definition/served_tools.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve::reading {
namespace {

using any_stimulus = decltype(automation_definition::stimulus);

constexpr duration longest_interval = std::chrono::hours{24};
constexpr duration longest_poll_interval = std::chrono::days{365};
constexpr std::array<std::string_view, 3> missed_names{"latest", "skip", "all"};

void check_period(const field& source, duration period, duration min_interval) {
  if (period < min_interval)
    source.refuse(fmt::format("this fires as often as every {}, and the minimum interval is {}; "
                              "the operator changes that with the workspace's `min_interval`, or "
                              "else the server's --min-interval flag",
                              format_duration(period), format_duration(min_interval)));
}

duration read_period(const field& source, duration min_interval) {
  const auto period = source.positive_span();
  if (period)
    check_period(source, *period, min_interval);
  return period.value_or(duration{});
}

std::string read_zone(const field& source) {
  const auto given = source.text();
  const auto zone = given ? source.accept(canonical_zone(*given)) : std::nullopt;
  if (zone)
    source.value() = *zone;
  return zone.value_or("UTC");
}

missed_rule read_missed(object_reader& keys) {
  return keys.get_or_fill("missed", json::value(missed_names[0]))
      .choice_or(missed_names, missed_rule::latest);
}

any_stimulus read_on_demand(object_reader& /*keys*/, duration /*min_interval*/) {
  return on_demand_stimulus{};
}

any_stimulus read_schedule(object_reader& keys, duration min_interval) {
  timed_stimulus timed;
  const auto cron = keys.get("cron");
  const auto every = keys.get("every");
  if (static_cast<bool>(cron) == static_cast<bool>(every))
    keys.whole().refuse("a schedule takes exactly one of `cron` and `every`");
  const auto timezone = cron ? keys.get_or_fill("timezone", "UTC") : keys.get("timezone");
  const auto zone = read_zone(timezone);
  if (every && zone != "UTC")
    timezone.warn("`timezone` has no effect on `every`; for a local time of day, use `cron`");
  if (const auto expression = cron.text())
    timed.cron = cron.accept(cron_schedule::parse(*expression, zone));
  // No cron expression fires more often than once a minute, so the costly search is often needless.
  if (timed.cron && min_interval > std::chrono::minutes{1})
    check_period(cron, timed.cron->shortest_period(), min_interval);
  timed.every = read_period(every, min_interval);
  timed.missed = read_missed(keys);
  return timed;
}

any_stimulus read_continuous(object_reader& keys, duration min_interval) {
  if (const auto autopilot = keys.get("autopilot")) {
    keys.misplaced("interval",
                   "makes every tick a run, and `autopilot` decides for itself; keep one of them");
    return read_autopilot(autopilot);
  }
  timed_stimulus timed{.continuous = true};
  const auto interval = keys.require("interval");
  timed.every = read_period(interval, min_interval);
  if (timed.every > longest_interval)
    interval.refuse("`interval` may be at most 24h; for a longer one use `type: schedule`");
  timed.missed = read_missed(keys);
  return timed;
}

void read_signing(object_reader& keys, webhook_stimulus& webhook) {
  const auto sender = keys.get("sender");
  const auto secret = keys.get("signing_secret");
  if (const auto chosen = sender.choice(sender_names()))
    webhook.sender = sender_names()[*chosen];
  webhook.signing_secret = read_credential(secret, "signing_secret");
  webhook.settings = read_sender_settings(keys, webhook.sender);
  if (sender && !webhook.signing_secret.given())
    secret.warn("without `signing_secret` no signature can be checked, so every delivery will be "
                "refused");
  if (!sender && webhook.signing_secret.given())
    secret.refuse(fmt::format("`signing_secret` needs `sender`, which says how deliveries are "
                              "signed; {}",
                              suggest("", sender_names())));
}

void read_window(object_reader& keys, std::string_view key, std::string_view usual,
                 duration& window) {
  window = keys.get_or_fill(key, json::value(usual)).span().value_or(window);
}

/// Reads the keys that say which deliveries start a run.
webhook_stimulus read_selection(object_reader& keys) {
  webhook_stimulus webhook;
  webhook.payload_filter = read_payload_filter(keys.get("filter"));
  for (const auto& event : keys.get("events").one_or_many()) {
    const auto name = event.filled_text().value_or("");
    if (name.find_first_of("*,") != std::string::npos)
      event.refuse("list each event by itself, without `*`: a name such as `pull_request` already "
                   "selects all of its actions");
    webhook.events.emplace_back(trim(name));
  }
  webhook.dedupe_by = read_path(keys.get("dedupe_by"));
  read_window(keys, "dedupe_window", "30d", webhook.dedupe_window);
  read_window(keys, "body_dedupe_window", "24h", webhook.body_dedupe_window);
  return webhook;
}

any_stimulus read_webhook(object_reader& keys, duration /*min_interval*/) {
  auto webhook = read_selection(keys);
  read_signing(keys, webhook);
  read_callers(keys, webhook);
  return webhook;
}

any_stimulus read_event(object_reader& keys, duration /*min_interval*/) {
  auto event = read_selection(keys);
  event.connector = read_connector_name(keys.require("connector"));
  for (const std::string_view key : {"sender", "signing_secret", "hmac", "verify_token"})
    keys.misplaced(key, "goes in the connector's definition");
  return event;
}

any_stimulus read_form(object_reader& keys, duration /*min_interval*/) {
  return webhook_stimulus{.page = read_page(keys, false),
                          .respond_within = read_respond_within(keys)};
}

any_stimulus read_chat(object_reader& keys, duration /*min_interval*/) {
  return webhook_stimulus{.page = read_page(keys, true)};
}

/// Its other keys become steps, so the table of steps reads them.
any_stimulus read_poll(object_reader& keys, duration min_interval) {
  const auto every = keys.require("every");
  poll_stimulus poll{.every = read_period(every, min_interval)};
  if (poll.every > longest_poll_interval)
    every.refuse("`every` may be at most 365d, since ids are kept for 400 days");
  poll.backfill = keys.get_or_fill("backfill", false).flag().value_or(false);
  return poll;
}

any_stimulus read_mcp(object_reader& keys, duration /*min_interval*/) {
  return read_mcp_stimulus(keys);
}

/// A new type of stimulus is a row here. The first is the default.
struct stimulus_type {
  std::string_view name;
  any_stimulus (*read)(object_reader&, duration);
  std::string_view keys; ///< For the advice when one of them turns up somewhere else.
};

constexpr std::array stimulus_types{
    stimulus_type{"on_demand", read_on_demand, ""},
    stimulus_type{"schedule", read_schedule, "cron every timezone missed"},
    stimulus_type{"webhook", read_webhook,
                  "filter sender signing_secret events dedupe_by dedupe_window body_dedupe_window "
                  "hmac verify_token methods origins respond_within"},
    stimulus_type{"continuous", read_continuous, "interval autopilot"},
    stimulus_type{"event", read_event, "connector"},
    stimulus_type{"form", read_form, "access"},
    stimulus_type{"chat", read_chat, ""},
    stimulus_type{"poll", read_poll, "backfill order"},
    stimulus_type{"mcp", read_mcp, ""}};

constexpr auto type_names = [] {
  std::array<std::string_view, stimulus_types.size()> names;
  for (std::size_t at = 0; at < names.size(); ++at)
    names.at(at) = stimulus_types.at(at).name;
  return names;
}();

void refuse_strays(object_reader& keys, std::string_view where) {
  for (const auto& type : stimulus_types) {
    if (type.keys.empty())
      continue;
    const auto advice = fmt::format("needs `type: {}`{}", type.name, where);
    for (const auto key : split(type.keys, ' '))
      keys.misplaced(key, advice);
  }
}

/// Null if the type is unknown, which it reports.
const stimulus_type* read_type(object_reader& keys) {
  const auto source = keys.get_or_fill("type", json::value(type_names[0]));
  if (source && is_text(source.value()) &&
      equals_ignoring_case(source.value().get_string(), "autopilot")) {
    source.refuse("write `type: continuous`, with the watcher's settings under `autopilot`");
    return nullptr;
  }
  const auto chosen = source ? source.choice(type_names) : 0;
  return chosen ? &stimulus_types.at(*chosen) : nullptr;
}

thread_rule read_thread_key(const field& source) {
  object_reader keys{source};
  const auto key = keys.require("key");
  refuse_bare_path(key);
  thread_rule rule{.key = read_text_template(key, {})};
  keys.finish();
  return rule;
}

std::optional<thread_rule> read_thread(const field& source, const any_stimulus& stimulus) {
  if (source && source.value().is_object())
    return read_thread_key(source);
  const auto text = source.text();
  if (!text || equals_ignoring_case(*text, "new"))
    return std::nullopt;
  thread_rule rule{parse_thread_id(*text)};
  if (!rule.named && !equals_ignoring_case(*text, "continue"))
    source.refuse("expected `new`, `continue`, `{key: TEMPLATE}`, or a thread's id such as "
                  "`reeve threads` shows");
  else if (!std::holds_alternative<timed_stimulus>(stimulus))
    source.refuse(
        "only a schedule or an interval goes on in one thread; for a thread for each sender or "
        "subject, write `thread: {key: TEMPLATE}`");
  return rule;
}

} // namespace

void read_stimulus(object_reader& top, duration min_interval, const step_table& kinds,
                   automation_definition& automation) {
  const auto outer_inputs = top.get_unlisted("inputs");
  top.drop("inputs");
  automation.inputs = read_inputs(outer_inputs);
  const auto outer_thread = top.get_unlisted("thread");
  refuse_strays(top, ", and goes under `stimulus`");

  json::object usual{{"type", type_names[0]}};
  if (outer_inputs)
    usual.emplace("inputs", outer_inputs.value());
  object_reader keys{top.get_or_fill("stimulus", std::move(usual))};
  const auto* type = read_type(keys);
  // `check_page` refuses these two in a chat, so they are not suggested there.
  const auto get = [&keys,
                    is_chat = type != nullptr && type->name == "chat"](std::string_view key) {
    return is_chat ? keys.get_unlisted(key) : keys.get(key);
  };
  const auto inputs =
      outer_inputs ? keys.get_or_fill("inputs", outer_inputs.value()) : get("inputs");
  if (inputs && outer_inputs)
    outer_inputs.refuse("`inputs` is also given under `stimulus`; keep that one");
  if (inputs)
    automation.inputs = read_inputs(inputs);
  // Which keys are right depends on the type, so without one there is no more to say.
  if (type == nullptr)
    return;
  automation.stimulus = type->read(keys, min_interval);
  if (auto* poll = std::get_if<poll_stimulus>(&automation.stimulus))
    kinds.read_poll(keys, kinds, *poll);
  const auto thread = get("thread");
  if (thread && outer_thread)
    outer_thread.refuse("`thread` is also given under `stimulus`; keep that one");
  automation.thread = read_thread(thread ? thread : outer_thread, automation.stimulus);
  refuse_strays(keys, "");
  keys.finish();
}

} // namespace reeve::reading
