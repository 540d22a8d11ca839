#include "tests/simulation/jobs.hpp"

#include "tests/simulation/flow_jobs.hpp"
#include "tests/support/commands.hpp"

namespace reeve::simulation {
namespace {

constexpr std::string_view model = R"(
base_url: http://127.0.0.1:9/v1
model: small
price: {input: 3, output: 60}
max_output_tokens: 300
)";

constexpr std::string_view shop = R"(
type: http
base_url: http://127.0.0.1:10
tools:
  - {name: look, method: GET, path: /look}
  - {name: buy, method: POST, path: /buy, cost_usd: 0.02}
  - {name: refund, method: POST, path: /refund, class: payment}
  - {name: wipe, method: DELETE, path: /wipe}
)";

constexpr std::string_view subscription = R"(
events: [run.succeeded, run.failed, run.cancelled]
url: http://127.0.0.1:9/events
signing_secret: whsec_a2V5a2V5a2V5
)";

constexpr std::string_view no_deleting =
    R"(guardrails: [{rule: Never delete anything, match: class == "destructive"}])";

constexpr std::string_view feed_poll = R"(
run_title: "{{ stimulus.id }}"
stimulus:
  type: poll
  every: 30s
  backfill: true
  http: {url: "http://127.0.0.1:9/feed?since={{ poll.since | unix }}", paginate: {}}
  id: "{{ item.id }}"
)";

const std::map<std::string, std::string_view> definitions{{"orders", R"(
stimulus: {type: webhook, filter: wanted == true}
run_title: "{{ stimulus.order }}"
concurrency: {limit: 2}
steps:
  - {id: look, http: {url: "http://127.0.0.1:9/look?deed-{{ stimulus.order }}-look"}}
  - id: pay
    approval: {expires_after: 90s}
    http: {method: POST, url: "http://127.0.0.1:9/pay?deed-{{ stimulus.order }}-pay", cost_usd: 0.02}
  - {id: rest, wait: {for: 20s}}
  - id: confirm
    idempotent: true
    http: {method: POST, url: "http://127.0.0.1:9/confirm?deed-{{ stimulus.order }}-confirm"}
)"},
                                                          {"batches", R"(
run_title: "{{ stimulus.order }}"
steps:
  - id: all
    each:
      items: [0, 1, 2]
      concurrency: 2
      steps:
        - id: ship
          retry: {attempts: 3}
          http:
            method: POST
            url: "http://127.0.0.1:9/ship?deed-{{ stimulus.order }}-ship-{{ item }}"
            cost_usd: 0.02
  - {id: hear, wait: {event: arrived}, timeout: 1m, on_error: continue}
  - id: tidy
    if: stimulus.tidy == true
    http: {method: DELETE, url: "http://127.0.0.1:9/wipe?deed-{{ stimulus.order }}-wipe"}
)"},
                                                          {"fleeting", R"(
run_title: "{{ stimulus.order }}"
steps:
  - {id: all, each: {items: [0, 1, 2, 3, 4, 5], steps: [{id: rest, wait: {for: 2ms}}]}}
)"},
                                                          {"poison", R"(
run_title: "{{ stimulus.order }}"
steps:
  - {id: look, http: {url: "http://127.0.0.1:9/look?deed-{{ stimulus.order }}-poison"}}
)"},
                                                          {"shopper", R"(
run_title: "{{ stimulus.order }}"
prompt: Go shopping
tools: [shop]
)"},
                                                          {"ticker", R"(
stimulus: {type: schedule, every: 1m, missed: all, thread: continue}
steps:
  - {id: say, http: {method: POST, url: "http://127.0.0.1:9/say?deed-{{ trigger.time | unix }}-say"}}
)"},
                                                          {"watch", R"(
stimulus: {type: continuous, autopilot: {tell_me_when: stock is low, tools: [shop]}}
run_title: "{{ stimulus.summary }}"
steps:
  - {id: say, http: {method: POST, url: "http://127.0.0.1:9/say?deed-{{ stimulus.summary }}-say"}}
)"}};

void add_automation(jobs& to, const std::string& name, std::string_view yaml,
                    std::string_view guardrails, caps own) {
  to.caps_by_automation[name] = own;
  to.automations[name] = test::saving_automation(
      name, fmt::format("{}\n{}\nbudget: {{cost_usd: {}, daily_usd: {}}}", yaml, guardrails,
                        format_dollars(own.run), format_dollars(own.day)));
}

jobs with_caps(bool has_flow, caps of_each, money credits, money day_of_child = one_dollar) {
  jobs made{.has_flow = has_flow, .credits = credits};
  made.resources = {
      change_settings{test::parsed("credits_usd: " + format_dollars(credits)).value.as_object()},
      test::saving_model("default", model), test::saving_connector("shop", shop),
      test::saving_subscription("endings", subscription)};
  for (const auto& [name, yaml] : has_flow ? flow_definitions() : definitions)
    add_automation(made, name, yaml, no_deleting, of_each);
  if (!has_flow) {
    const auto with = [](std::string_view steps) { return std::string{feed_poll}.append(steps); };
    add_automation(made, "feed", with("concurrency: 1\nsteps: [{id: rest, wait: {for: 1s}}]"), "",
                   of_each);
    made.edited_feed = made.automations.at("feed");
    add_automation(made, "feed", with("steps: [{id: note, set: 1}]"), "", of_each);
    return made;
  }
  add_automation(made, "poison", definitions.at("poison"), no_deleting, of_each);
  for (const auto& [name, yaml] : called_definitions())
    add_automation(made, name, yaml, "", {one_dollar, day_of_child});
  return made;
}

std::vector<jobs> all_jobs() {
  std::vector<jobs> all;
  for (const bool has_flow : {false, true}) {
    all.push_back(with_caps(has_flow, {5 * cent, one_dollar}, 9 * one_dollar));
    all.push_back(with_caps(has_flow, {one_dollar, 9 * cent}, one_dollar));
    all.push_back(with_caps(has_flow, {one_dollar, one_dollar}, 15 * cent));
    all.push_back(with_caps(has_flow, {one_dollar, one_dollar}, one_dollar));
  }
  all.push_back(with_caps(true, {one_dollar, one_dollar}, one_dollar, 9 * cent));
  return all;
}

} // namespace

money price_of(std::string_view path) {
  static const std::map<std::string_view, money> prices{{"/buy", 2 * cent},   {"/pay", 2 * cent},
                                                        {"/ship", 2 * cent},  {"/insure", 2 * cent},
                                                        {"/carry", 2 * cent}, {"/charge", cent}};
  return prices.contains(path) ? prices.at(path) : 0;
}

bool needs_approval(std::string_view path) {
  return path == "/pay" || path == "/refund";
}

bool is_forbidden(std::string_view path) {
  return path == "/wipe";
}

bool is_repeatable(std::string_view path) {
  return path == "/look" || path == "/confirm";
}

bool is_picked_by_model(std::string_view path) {
  return path == "/buy" || path == "/refund";
}

bool may_change_hands(std::string_view path) {
  // A model's next call after a refusal is another call, and so is a step that `from_step` redoes.
  return is_picked_by_model(path) || has_once_key(path) || path == "/carry" || path == "/insure";
}

bool has_once_key(std::string_view path) {
  return path == "/charge" || path == "/mail";
}

bool is_poison(const call_outcome& outcome) {
  const auto* reply = std::get_if<http_response>(&outcome);
  return reply != nullptr && reply->status == 200 && reply->url.ends_with("-poison");
}

std::vector<std::string> deeds_in(std::string_view text) {
  std::vector<std::string> deeds;
  for (auto at = text.find("deed-"); at != std::string_view::npos; at = text.find("deed-", at + 1))
    deeds.emplace_back(
        text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-", at) - at));
  return deeds;
}

std::string order_in(const std::string& title) {
  return title.substr(0, title.find('-'));
}

const jobs& jobs::pick(stage& play) {
  static const auto all = all_jobs();
  return play.any_of(all);
}

std::set<shard_id> jobs::shards() const {
  std::set used{shard_of(home_of(workspace))};
  for (const auto& [name, save] : automations)
    used.insert(shard_of(home_of(workspace, name)));
  return used;
}

} // namespace reeve::simulation
