#include "runtime/calls/http_call.hpp"
#include "runtime/definition/model.hpp"
#include "runtime/definition/secret.hpp"
#include "runtime/definition/subscription.hpp"
#include "runtime/definition/variable.hpp"
#include "runtime/steps/http/http.hpp"
#include "tests/runtime/definition/reading.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "runtime/definition/automation.hpp"
#include "runtime/definition/connector.hpp"
#include <filesystem>
#include <fstream>

using namespace reeve;
using namespace reeve::test_reading;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

const std::string model_start = "base_url: http://127.0.0.1:8080/v1/\nmodel: small\n";

} // namespace

TEST_CASE("all faults come at once, in the order of their lines", "[definition]") {
  const auto read = automation(R"(retention: 5
titel: Job
steps:
  - id: first
    set: {a: [1, "{{ steps.second.output }}"]}
  - id: second
    if: stimulus.total >
    http:
      url: http://127.0.0.1/
      hedaers: {}
  - id: third
    wait:
      for: soon
  - set: 1
stimulus: {type: webhok}
)");
  REQUIRE_FALSE(read);
  std::string places;
  for (const auto& fault : read.error())
    places += fmt::format("{}:{} ", fault.path, fault.line);
  CHECK(places == "retention:1 titel:2 steps[0].set.a[1]:5 steps[1].if:7 steps[1].http.hedaers:10 "
                  "steps[2].wait.for:13 steps[3].id:14 stimulus.type:15 ");
  for (const std::string meant : {"title", "headers", "webhook"})
    CHECK_THAT(refused(read), Contains("did you mean `" + meant + "`?"));
}

TEST_CASE("each slip at the top of an automation gives one fault", "[definition]") {
  check_refusals({
      {"[1, 2]", "expected an object"},
      {"words", "expected an object"},
      {"name: other", "being saved as `job`"},
      {"kind: model", "expected kind `automation`"},
      {"title: 2027", "put it in quotes"},
      {"enabled: no", "true or false"},
      {"prompt: Hi\n" + with_step("set: 1"), "either `prompt` or `steps`"},
      {"steps: {id: a}", "expected a list"},
      {"steps: [text]", "steps[0]:1: expected an object"},
      {"trigger: {type: webhook}", "is called `stimulus`"},
      {"cron: '@daily'", "goes under `stimulus`"},
      {"thread: continue", "only a schedule or an interval"},
      {"autonomy: {wirte: ask}", "did you mean `write`?"},
      {"concurrency: {limit: 0}", "from 1 to"},
      {"concurrency: {limit: 1.5}", "whole number"},
      {"debounce: {key: a}", "`for` is required"},
      {"stimulus: webhook", "expected an object"},
      {"stimulus: {cron: '@daily'}", "needs `type: schedule`"},
      {"stimulus: {type: schedule}", "exactly one"},
      {"stimulus: {type: schedule, every: 10s}", "--min-interval"},
      {"stimulus: {type: schedule, cron: 0 0 30 2 *}", "stimulus.cron:1"},
      {"stimulus: {type: schedule, cron: '@daily', timezone: Europe/Dubln}", "Europe/Dublin"},
      {"stimulus: {type: continuous, interval: 25h}", "at most 24h"},
      {"stimulus: {type: webhook, signing_secret: abc}", "needs `sender`"},
      {"stimulus: {type: webhook, sender: githb, signing_secret: abc}", "`github`"},
      {"stimulus: {type: webhook, events: ['issues.*']}", "without `*`"},
      {"stimulus: {type: webhook, dedupe_by: '{{ id }}'}", "not a template"},
  });
  CHECK_THAT(refused(read_automation(document_of("name: My_Job"), {})), Contains("lower-case"));
  CHECK_THAT(refused(read_automation(document_of("title: a"), {})), Contains("`name` is required"));
}

TEST_CASE("each slip in a step gives one fault", "[definition]") {
  const std::string http = "http: {url: 'http://127.0.0.1/', ";
  check_refusals(
      {
          {"timeout: 1s", "a step needs one of"},
          {"set: 1, fail: Stop", "one kind"},
          {"set: 1}, {id: a, set: 2", "another step has the id"},
          {"set: 1}, {id: a.b, set: 2", "no legal step id"},
          {"set: 1, if: '{{ stimulus.a }}'", "not a template"},
          {"set: '{{ stimulus.a | lenght }}'", "did you mean `length`?"},
          {"http: {url: example.test}", "must start with http"},
          {"http: {url: 'http:///path'}", "no valid host"},
          {"http: {url: 'http://127.0.0.1:99999/'}", "no valid host"},
          {"http: {url: 'http://127.0.0.1:port/{{ run.id }}'}", "no valid host"},
          {http + "timeout: 5s}", "one level up"},
          {http + "method: GET, json: 1}", "has no body"},
          {http + "json: 1, body: a}", "one body"},
          {http + "body: {a: 1}}", "use `json`"},
          {http + "query: a=1}", "expected an object"},
          {http + "headers: {Accept: a, ACCEPT: b}}", "given twice"},
          {http + "headers: {'A b': a}}", "no legal header name"},
          {http + R"(headers: {A: "a\nb"}})", "one line"},
          {http + "accept: [404, 4000]}", "accept[1]"},
          {http + "cost_usd: -1}", "cost_usd"},
          {http + "method: POST, paginate: {}}", "only a read"},
          {http + "paginate: {param: cursor}}", "set `next`"},
          {"agent: {}", "`prompt` is required"},
          {"agent: {prompt: Hi, output_schema: {type: objet}}", "did you mean `object`?"},
          {"wait: {for: 1s, event: a}", "exactly one"},
          {"wait: {for: 30}", "needs a unit"},
          {"wait: {until: tomorrow}", "wait.until"},
          {"each: {items: stimulus.list, steps: [{id: b, set: 1}]}", "a template that gives one"},
          {"each: {items: [], steps: []}", "at least one step"},
          {"approval: {approvers: role:admn}", "did you mean `admin`?"},
          {"approval: {approvers: [ann]}", "email"},
      },
      with_step);
}

TEST_CASE("a path may name only what exists where it stands", "[definition]") {
  const std::string loop = "each: {items: [1], steps: [{id: inner, set: '{{ item }}'}]}";
  check_refusals(
      {
          {"set: '{{ steps.b.output }}'}, {id: b, set: 1", "comes later"},
          {"set: '{{ steps.a.output }}'", "has not finished"},
          {"set: 1}, {id: fetch, set: 1}, {id: c, set: '{{ steps.fetc }}'",
           "did you mean `fetch`?"},
          {"set: 1, if: steps.none.status == 'failed'", "there is no step `none`"},
          {"set: 1}, {id: b, set: '{{ steps.a.ouput }}'", "did you mean `output`?"},
          {"set: 1}, {id: b, set: '{{ a.output }}'", "did you mean `steps.a`?"},
          {"set: '{{ order.id }}'", "`stimulus.order`"},
          {"set: '{{ item }}'", "only in the steps of an `each`"},
          {loop + "}, {id: b, set: '{{ steps.inner.output }}'", "inside an `each`"},
          {loop + ", approval: {message: '{{ steps.inner.output }}'}", "comes later"},
      },
      with_step);
  check_refusals({{"run_title: '{{ run.id }}'", "does not exist yet"},
                  {"output: '{{ steps.none.output }}'", "there is no step"}});
  CHECK(refused(automation("{prompt: Hi, output: '{{ steps.agent.output }}'}")).empty());
}

TEST_CASE("a secret goes only to a host that is written out, or in a credential", "[definition]") {
  const std::string secret = "'{{ secrets.KEY }}'";
  for (const auto& keys :
       {"headers: {A: " + secret + "}", "query: {a: " + secret + "}", "json: [" + secret + "]",
        "form: {a: " + secret + "}", "multipart: {a: " + secret + "}", "body: " + secret}) {
    const auto read = accepted(
        automation(with_step("http: {url: 'http://127.0.0.1/{{ run.id }}', " + keys + "}")));
    REQUIRE(read.references.size() == 1);
    CHECK(read.references[0].name == "KEY");
    CHECK(read.references[0].what == reference::kind::secret);
    for (const std::string url : {"{{ stimulus.url }}", "http://127.0.0.1{{ stimulus.rest }}"})
      check_refusals({{"http: {url: '" + url + "', " + keys + "}", "written out"}}, with_step);
  }
  const std::string elsewhere = "a secret can be used only";
  check_refusals({{"set: " + secret, elsewhere},
                  {"fail: " + secret, elsewhere},
                  {"agent: {prompt: " + secret + "}", elsewhere},
                  {"approval: {message: " + secret + "}", elsewhere},
                  {"wait: {for: " + secret + "}", elsewhere},
                  {"set: 1, if: secrets.KEY exists", elsewhere},
                  {"http: {url: 'http://127.0.0.1/{{ secrets.KEY | length }}'}", "no filter"},
                  {"http: {url: 'http://127.0.0.1/{{ secrets }}'}", "name one secret"}},
                 with_step);
  const std::string signed_by = "stimulus: {type: webhook, sender: github, signing_secret: ";
  check_refusals({{"output: " + secret, elsewhere},
                  {"run_title: " + secret, elsewhere},
                  {"concurrency: {key: " + secret + "}", elsewhere},
                  {signed_by + "'x{{ secrets.KEY }}'}", "exactly"}});

  const auto written = accepted(automation(signed_by + "hunter2}"));
  CHECK(std::get<webhook_stimulus>(written.definition.stimulus).signing_secret.inline_text ==
        "hunter2");
  CHECK(written.resolved.at("stimulus").at("signing_secret") == "********");
}

TEST_CASE("what is legal but doubtful gives a warning", "[definition]") {
  for (const auto& [text, words] : cases{
           {"title: Draft", "every run will fail"},
           {"{prompt: Hi, stimulus: {type: webhook, filter: payload.a == 1}}", "payload"},
           {"{prompt: Hi, stimulus: {type: webhook, sender: github}}", "signing_secret"},
           {"{prompt: Hi, stimulus: {type: schedule, every: 1h, timezone: Asia/Tokyo}}", "effect"},
           {with_step("http: {url: '{{ stimulus.url }}', headers: {Authorization: a}}"),
            "looks like a credential"},
           {with_step("shell: {run: ls, env: {API_TOKEN: abc}}"), "secret set"},
           {with_step("shell: {run: 'echo {{ name }}'}"), "is not filled in"},
           {"{prompt: Hi, autonomy: {earn_after: 3}}", "no effect"},
           {"{prompt: Hi, guardrails: [{rule: a, match: class == 'destrutive'}]}",
            "did you mean `destructive`?"},
           {R"({prompt: Hi, guardrails: [{rule: a, match: 'class in ["write", "payments"]'}]})",
            "did you mean `payment`?"},
           {with_step("set: {'{{ run.id }}': 1}"), "in a key"},
           {with_step("set: '{{ trigger.tiem }}'"), "did you mean `time`?"}}) {
    CAPTURE(text);
    const auto warnings = accepted(automation(text)).warnings;
    CHECK(warnings.size() == 1);
    CHECK_THAT(listed(warnings), Contains(words));
  }
}

TEST_CASE("defaults follow from the method, and those that depend on the action stay open",
          "[definition]") {
  const std::string http = "http: {url: 'http://127.0.0.1/'";
  const auto read = step_with(http + "}");
  CHECK(kind_of<http_step>(read).request.method == "GET");
  const auto write = step_with(http + ", json: null}");
  CHECK(kind_of<http_step>(write).request.method == "POST");
  CHECK_FALSE(write.retry);
  CHECK_FALSE(write.idempotent.has_value());
  CHECK_FALSE(write.on_interrupt);
  const auto removal =
      step_with(http + ", method: delete}, idempotent: true, retry: {backoff: 2s}");
  CHECK(kind_of<http_step>(removal).classed_as == action_class::destructive);
  CHECK(removal.idempotent == true);
  CHECK(removal.retry->attempts == 3);
  CHECK(removal.retry->backoff == 2s);
  CHECK(step_with("approval: true").kind->traits().only_asks);
  CHECK(to_json(accepted(automation("prompt: Hi")).resolved) ==
        R"({"prompt":"Hi","name":"job","title":"job","enabled":true,)"
        R"("stimulus":{"type":"on_demand"},"model":"default","budget":{"cost_usd":5,)"
        R"("wall_clock":"24h","execution":"30m","count_approval_time":false,"daily_usd":100}})");
}

TEST_CASE("header names in a definition work in any letter case", "[definition]") {
  const auto made = step_with(R"(http: {url: 'http://127.0.0.1/', headers: {content-TYPE: a/b},
                                        json: '{{ trigger.headers["X-Tenant"] }}'})");
  const auto data = *parse_json(R"({"trigger": {"headers": {"x-tenant": "acme"}}})");
  const auto request = render_request(kind_of<http_step>(made).request, value_scope{data});
  REQUIRE(request);
  CHECK(request->headers == header_list{{"content-TYPE", "a/b"}});
  CHECK(request->body == R"("acme")");

  const auto spelt = [](std::string_view name) {
    const auto text = fmt::format(R"(
run_title: "{{{{trigger.headers.{0}}}}} and trigger.headers.Prose"
steps:
  - id: a
    if: trigger.headers.{0} exists and not (trigger.headers["{0}"] == " trigger.headers.Quoted")
    http:
      url: http://127.0.0.1/{{{{ trigger.headers['{0}'] }}}}
      headers: {{A: "{{{{ trigger.headers.{0} }}}} {{{{ stimulus.trigger.headers.Data }}}}"}}
)",
                                  name);
    return to_json(accepted(automation(text)).resolved);
  };
  CHECK(spelt("X-Tenant") == spelt("x-tenant"));
  CHECK_THAT(spelt("X-Tenant"), Contains("Prose") && Contains("Quoted") && Contains("Data"));
}

TEST_CASE("an automation has at most 500 steps, nested ones included", "[definition]") {
  std::string steps;
  for (int index = 0; index < 500; ++index)
    steps += fmt::format("{{id: s{}, set: 1}},", index);
  CHECK(accepted(automation("steps: [" + steps + "]")).definition.steps.size() == 500);
  check_refusals({{"steps: [" + steps + "{id: last, set: 1}]", "at most 500"},
                  {with_step("each: {items: [1], steps: [" + steps + "]}"), "this one has 501"}});
}

TEST_CASE("the resolved form reads back equal", "[definition]") {
  const auto read = accepted(automation(R"(
inputs: {n: {type: Integer, default: null}}
stimulus: {type: webhook, sender: GitHub, signing_secret: abc, events: push, dedupe_by: a.b}
concurrency: 2
debounce: {for: 1.5h}
autonomy: {write: Ask}
steps:
  - {id: nothing, set: null}
  - {id: think, agent: {prompt: Hi, output_schema: {const: null}}, on_error: Continue}
  - id: loop
    approval: {approvers: Ann@Example.test, expires_after: 90m}
    each:
      items: " {{ stimulus.list }} "
      steps:
        - {id: get, http: {url: "http://127.0.0.1", query: {a: ~}, paginate: {}, accept: 404}}
        - {id: nap, wait: {until: 2027-01-04}}
)"));
  check_reads_back(read);
  CHECK(read.definition.concurrency->limit == 2);
  CHECK(read.definition.debounce->quiet == 90min);
  CHECK(read.definition.steps.at(1).continue_on_error);
  CHECK(read.definition.steps.at(2).approval->approvers.at(0) == "ann@example.test");
  CHECK(to_json(read.resolved.at("stimulus").at("inputs")) ==
        R"({"n":{"type":"integer","default":null}})");
  check_reads_back(accepted(automation("inputs: {n: {required: true}}")));
}

TEST_CASE("inputs check a body and fill in its defaults", "[definition]") {
  const auto inputs =
      accepted(automation("stimulus: {inputs: {city: {type: string, required: true},"
                          " days: {type: integer, default: 3}, note: {}}}"))
          .definition.inputs;
  const auto apply = [&](std::string_view body) { return apply_inputs(inputs, *parse_json(body)); };
  CHECK(to_json(accepted(apply(R"({"city":"Oslo","x":1})"))) ==
        R"({"city":"Oslo","x":1,"days":3})");
  CHECK(refused(apply(R"({"city":"","days":100000000000000000000})")).empty());
  CHECK(refused(apply(R"({"city":null,"days":1.5})")) ==
        "city:0: the input `city` is required\n"
        "days:0: the input `days` must be of type integer, but this is a number\n");
  CHECK_THAT(refused(apply(R"({"city":100000000000000000000})")), Contains("type string"));
  CHECK_THAT(refused(apply("[]")), Contains("JSON object"));
  check_refusals({{"inputs: {n: {type: number, default: '1'}}", "inputs.n.default"}});
}

TEST_CASE("a model gets its defaults, and hides an inline key", "[definition]") {
  const auto read = accepted(read_model(
      document_of(model_start + "price: {input: 0.15, output: 2}\napi_key: |\n  sk-1\n"), "m"));
  const auto& model = read.definition;
  CHECK(model.base_url == "http://127.0.0.1:8080/v1");
  CHECK(model.api_key.inline_text == "sk-1");
  CHECK(model.price.cached_input == 150'000'000);
  CHECK(model.price.output == 2 * one_dollar);
  CHECK(model.max_output_tokens == 4096);
  CHECK(read.resolved.at("api_key") == "********");
  CHECK(accepted(read_model({read.resolved, {}}, {})).resolved == read.resolved);
}

TEST_CASE("a model speaks one of three APIs", "[definition]") {
  for (const auto& [name, api, own_path] :
       {std::tuple{"openai_chat", model_api::openai_chat, "chat/completions"},
        std::tuple{"openai_responses", model_api::openai_responses, "responses"},
        std::tuple{"anthropic", model_api::anthropic, "messages"}}) {
    const auto read = accepted(
        read_model(document_of(fmt::format("api: {}\nbase_url: http://127.0.0.1/v1/{}\nmodel: a\n"
                                           "price: {{input: 0, output: 0}}",
                                           name, own_path)),
                   "m"));
    CHECK(read.definition.api == api);
    CHECK_THAT(listed(read.warnings), Contains("leave it out of `base_url`"));
  }
}

TEST_CASE("a model's faults say what to write", "[definition]") {
  const std::string price = "price: {input: 0, output: 0}\n";
  for (const auto& [text, words] :
       cases{{model_start, "for a free model"},
             {model_start + "price: {input: 1}", "`output` is required"},
             {model_start + price + "api: antropic", "did you mean `anthropic`?"},
             {model_start + price + "api_key: 'Bearer {{ secrets.K }}'", "exactly"},
             {model_start + price + "context_tokens: 0", "whole number"},
             {price + "model: a\nbase_url: 127.0.0.1:8080", "must start with http"}})
    CHECK_THAT(refused(read_model(document_of(text), "m")), Contains(words));
}

TEST_CASE("a secret keeps its value exactly, and no fault repeats it", "[definition]") {
  const auto secret = [](std::string_view text) {
    return read_secret(document_of(text), "MY_KEY");
  };
  const auto read = accepted(secret(R"({value: " a {{ b }}\n", shared: true})"));
  CHECK(read.definition.value == " a {{ b }}\n");
  CHECK(to_json(read.resolved) == R"({"name":"MY_KEY","shared":true})");
  CHECK(accepted(read_secret(stored(read), {})).definition.value == read.definition.value);
  for (const auto* keeping : {"{value: '********', version: 2}", "shared: true"})
    CHECK(accepted(secret(keeping)).credentials == credential_texts{{"value", "********"}});
  CHECK_THAT(refused(secret("value: ''")), Contains("empty"));
  CHECK_THAT(refused(secret("value: 987654")), Contains("quotes") && !Contains("987654"));
  CHECK_THAT(refused(read_secret(document_of("value: a"), "a b")), Contains("no legal secret"));
}

TEST_CASE("every example reads without a fault or a warning", "[definition]") {
  int documents = 0;
  for (const auto& entry : std::filesystem::directory_iterator{REEVE_SOURCE_DIR "/examples"}) {
    CAPTURE(entry.path());
    std::ifstream file{entry.path()};
    const std::string text{std::istreambuf_iterator<char>{file}, {}};
    for (const auto& one : accepted(read_documents(text))) {
      ++documents;
      if (text_member(one.value, "kind") == "model") {
        CHECK(listed(accepted(read_model(one, {})).warnings).empty());
        continue;
      }
      if (text_member(one.value, "kind") == "connector") {
        CHECK(listed(accepted(read_connector(one, {})).warnings).empty());
        continue;
      }
      if (text_member(one.value, "kind") == "subscription") {
        CHECK(listed(accepted(read_subscription(one, {})).warnings).empty());
        continue;
      }
      if (text_member(one.value, "kind") == "variable") {
        CHECK(listed(accepted(read_variable(one, {})).warnings).empty());
        continue;
      }
      const auto read = accepted(read_automation(one, {{}, 1min}));
      CHECK(listed(read.warnings).empty());
      check_reads_back(read);
    }
  }
  CHECK(documents >= 8);
}
