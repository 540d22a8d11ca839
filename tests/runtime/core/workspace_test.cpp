#include "runtime/api/lists.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/steps/table.hpp"
#include "tests/runtime/core/scenario.hpp"

using namespace reeve;
using namespace reeve::test;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

constexpr std::string_view model = R"(
api: openai_chat
base_url: http://127.0.0.1:9/v1
model: small
api_key: sk-inline-key
price: {input: 3, output: 15}
max_output_tokens: 1000
)";

/// Costs $0.0045.
model_reply reply_with(std::string text) {
  return {.text = std::move(text), .usage = token_usage{.input = 1000, .output = 100}};
}

bool is_stored_anywhere(world& node, std::string_view text) {
  const auto keys = node.rows.live_keys(node.now);
  return std::any_of(keys.begin(), keys.end(), [&](const std::string& key) {
    return node.rows.get(key)->find(text) != std::string::npos;
  });
}

} // namespace

TEST_CASE_METHOD(scenario, "only a change makes a version") {
  CHECK(save("job", "title: One").code == response_code::created);
  const auto version_of = [](const response& saved) {
    return text_at(stored_json(saved.body), "/version");
  };
  CHECK(version_of(save("job", "{title: One, enabled: true}")) == "1");
  CHECK(version_of(save("job", "title: Two")) == "2");
  CHECK(tell("job", delete_automation{"job", "\"1\""}).code == response_code::stale);
  CHECK(tell("job", delete_automation{"job", "\"2\""}).code == response_code::no_content);
  CHECK(save_model("default", model).code == response_code::created);
  CHECK(version_of(save_model("default", model)) == "1");
}

TEST_CASE_METHOD(scenario, "an agent is asked again if it misses the schema, and pays for both") {
  save_model("default", model);
  save("job", "steps: [{id: think, agent: {prompt: Judge, "
              "output_schema: {type: object, required: [ok]}}}]");
  const auto run = start("job");
  finish_call(reply_with("{}"));
  const auto& [first, second] = std::tie(std::get<model_request>(calls.at(0).request),
                                         std::get<model_request>(calls.at(1).request));
  CHECK(first.api_key == "sk-inline-key");
  CHECK(second.messages.size() == first.messages.size() + 2);
  finish_call(reply_with(R"({"ok":true})"));
  CHECK(shown(run, "/output") == R"({"format":"json","value":{"ok":true}})");
  CHECK(to_double(view(run).at("cost_usd")) == 0.009);
  const auto stats = stored_json(tell("job", show_automation{"job"}).body).at("stats");
  CHECK(to_double(stats.at("cost_usd")) == 0.009);
  CHECK(to_double(stats.at("success_rate")) == 1);
  CHECK_FALSE(is_stored_anywhere(*this, "sk-inline-key"));
}

TEST_CASE_METHOD(scenario, "a model call cut off by a crash is charged its worst case") {
  save_model("default", model);
  save("job", "prompt: Say hello");
  const auto run = start("job");
  crash();
  finish_call(call_failure{call_failure::kind::provider_auth, "bad key"});
  CHECK(shown(run, "/error/cause") == "provider_auth");
  json::array charges;
  for (const auto& entry : transcript(run))
    if (text_at(entry, "/type") == "charge")
      charges.push_back(entry);
  CHECK(column(charges, "/estimated") == texts{"true"});
  CHECK(to_double(view(run).at("cost_usd")) > 0.015);
}

TEST_CASE_METHOD(scenario, "a secret reaches the call, and no row even if it is echoed") {
  save_secret("TOKEN", "hunter2-hunter2");
  save("job", R"(
steps:
  - id: get
    approval: true
    http: {url: 'http://127.0.0.1:9/a', query: {t: '{{ secrets.TOKEN }}'}}
)");
  const auto run = start("job");
  approve(pending_approvals(run).at(0));
  respond(500, R"("no: hunter2-hunter2")");
  pass(1s);
  finish_call(call_failure{call_failure::kind::lost, "lost hunter2-hunter2", true});
  pass(2s);
  respond(200, R"({"echo":"hunter2-hunter2"})");
  CHECK(paths() == texts(3, "/a?t=hunter2-hunter2"));
  CHECK(shown(run, "/output/value/body/echo") == "********");
  CHECK_FALSE(is_stored_anywhere(*this, "hunter2"));
}

TEST_CASE_METHOD(scenario, "the transcript tells a run in order") {
  save("job", "steps: [{id: get, approval: true, http: {url: 'http://127.0.0.1:9/a'}}]");
  const auto run = start("job");
  approve(pending_approvals(run).at(0));
  respond(200);
  CHECK(column(transcript(run), "/type") == texts{"run_started", "step_started",
                                                  "approval_requested", "decision", "call",
                                                  "result", "step_finished", "run_finished"});
  CHECK(column(transcript(run), "/seq") == texts{"1", "2", "3", "4", "5", "6", "7", "8"});
}

TEST_CASE_METHOD(world, "pages of runs from many shards join up, without deleted automations") {
  texts newest_first;
  for (int count = 0; count < 40; ++count) {
    const auto name = "job-" + std::to_string(count % 8);
    save(name, "steps: [{id: say, set: hello}]");
    pass(1ms);
    if (const auto run = start(name); name != "job-3")
      newest_first.insert(newest_first.begin(), to_string(run));
  }
  halt_after(1); // Before the sweep, so that the lists still name its runs.
  tell("job-3", delete_automation{"job-3"});
  const auto wanted = GENERATE(std::optional<run_status>{}, std::optional{run_status::succeeded});
  texts listed;
  list_page page;
  do {
    page = list_runs(rows, {workspace}, wanted, {3, page.next_cursor});
    for (const auto& item : page.items)
      listed.push_back(text_at(stored_json(item), "/id"));
  } while (!page.next_cursor.empty());
  CHECK(listed == newest_first);
  const vault sealer{std::string(32, 'k')};
  definition_cache definitions{sealer, step_kinds(), limits::megabyte};
  CHECK(list_automations(rows, definitions, workspace, now, {}).items.size() == 7);
}
