// What the reader makes of JavaScript, the steps that branch and remember, and approvals' terms.

#include "tests/runtime/definition/reading.hpp"

using namespace reeve;
using namespace reeve::test_reading;

namespace {

std::string with_approval(const std::string& keys) {
  return with_step("set: {n: 1}, approval: {" + keys + "}");
}

std::string with_each(const std::string& keys) {
  return with_step("each: {items: [1], steps: [{id: b, set: 1}], " + keys + "}");
}

} // namespace

TEST_CASE("a definition with every kind of flow reads back as it was saved", "[definition]") {
  check_reads_back(accepted(automation(R"(
steps:
  - {id: sum, code: "return stimulus.a + 1;"}
  - id: way
    choose:
      - {if: "{{= steps.sum.output > 1 }}", steps: [{id: early, stop: "{{ steps.sum.output }}"}]}
      - steps: [{id: count, state: {add: runs, ttl: 1d}}]
  - id: both
    parallel:
      left: [{id: child, call: {automation: other, with: {n: "{{= steps.count.output }}"}}}]
      right: [{id: poll, repeat: {steps: [{id: look, set: 1}], until: steps.look.output == 1}}]
  - id: all
    approval: {edit: [cents], drop: true, quorum: 2, escalate: {after: 4h, to: [role:admin]}}
    each:
      items: "{{ steps.child.output }}"
      batch: 2
      once_by: "{{ item.id }}"
      steps: [{id: note, set: "{{= item.length }}"}]
on_failure: [{id: tell, set: "{{ run.error }}"}]
)")));
}

TEST_CASE("JavaScript is refused where it cannot run, or names what it cannot read",
          "[definition]") {
  check_refusals({
      {R"(run_title: "{{= 1 }}")", "JavaScript can be used only in steps and in `output`"},
      {R"(stimulus: {type: webhook, filter: "{{= true }}"})", "no part of any other test"},
      {with_step(R"(set: 1, if: "{{= true }} and stimulus.a == 1")"), "no part of any other test"},
      {with_step(R"(set: "{{= secrets.KEY }}")"), "JavaScript cannot read a secret"},
      {with_step("code: return secrets.KEY"), "JavaScript cannot read a secret"},
      {with_step("code: return item.id"), "`item` exists only in the steps of an `each`"},
      {with_step("code: return steps.a.output"), "has not finished here"},
      {with_step("code: return run.error"), "only in the steps of `on_failure`"},
      {with_step("code: return trigger.headers.Host"), "write `host`"},
      {with_step("code: return 1, timeout: 61s"), "a minute at most"},
      {"steps: [{id: a-b, set: 1}, {id: c, code: return steps.a-b.output}]", R"(steps["a-b"])"},
  });
  // A script may use such a name for a variable of its own.
  CHECK(refused(automation(with_step("code: 'return [1].map(item => item.id)'"))).empty());
}

TEST_CASE("branches, rounds and calls are refused with what to write instead", "[definition]") {
  check_refusals(
      {
          {"choose: []", "at least one branch"},
          {"choose: [{steps: [{id: b, set: 1}]}, {steps: [{id: c, set: 1}]}]",
           "only the last branch may lack an `if`"},
          {"choose: [{if: stimulus.a == 1, steps: []}]", "at least one step"},
          {R"(choose: [{if: stimulus.a == 1, steps: [{id: b, set: 1}]},
                       {steps: [{id: c, set: "{{ steps.b.output }}"}]}])",
           "in another branch"},
          {"parallel: [{id: b, set: 1}]", "a name and a list of steps for each branch"},
          {R"(parallel: {l: [{id: b, set: 1}], r: [{id: c, set: "{{= steps.b.output }}"}]})",
           "in another branch"},
          {"parallel: {l: [{id: b, set: 1}], r: [{id: b, set: 1}]}", "another step has the id"},
          {"parallel: {l: [{id: b, stop: 1}]}", "cannot be inside `parallel`"},
          {"each: {items: [1], steps: [{id: b, choose: [{steps: [{id: c, stop: 1}]}]}]}",
           "cannot be inside `each`"},
          {"repeat: {steps: [{id: b, set: 1}]}", "until"},
          {"repeat: {steps: [{id: b, set: 1}], until: stimulus.a == 1, max: 0}", "repeat.max"},
          {"call: {with: {}}", "automation"},
          {"call: {automation: other, args: {}}", "is called `with`"},
      },
      with_step);
  check_refusals({
      {with_step("set: 1") + "\non_failure: [{id: b, stop: 1}]", "cannot be in `on_failure`"},
      {with_step("set: 1") + "\non_failure: [{id: a, set: 1}]", "another step has the id"},
      {"steps: [{id: on_failure, set: 1}]\non_failure: [{id: b, set: 1}]", "`on_failure` too"},
  });
}

TEST_CASE("state and keys are refused if they could not do what they say", "[definition]") {
  check_refusals(
      {
          {"state: {}", "exactly one of"},
          {"state: {get: a, add: a}", "exactly one of"},
          {"state: {set: a}", "`set` needs a `value`"},
          {"state: {get: a, value: 1}", "`get` takes only a key"},
          {"state: {delete: a, ttl: 1d}", "`delete` takes only a key"},
          {R"(set: 1, idempotency_key: "{{ stimulus.a }}")", "only an `action`, or an `http` step"},
          {"http: {method: POST, url: 'http://127.0.0.1:9/'}, idempotency_key: same",
           "the same every time"},
      },
      with_step);
  check_refusals({{"once_by: same", "the same every time"},
                  {R"(once_by: "{{ steps.b.output }}")", "comes later"},
                  {"once_for: 1d", "so it needs that"},
                  {"batch: 0", "each.batch"}},
                 with_each);
}

TEST_CASE("an approval's terms are refused if nobody could meet them", "[definition]") {
  check_refusals(
      {
          {"drop: true", "only the items of an `each` can be dropped"},
          {R"(edit: ["{{ n }}"])", "this is a path, not a template"},
          {"quorum: 0", "approval.quorum"},
          {"quorum: 2, approvers: [a@example.com]", "only 1 person may decide"},
          {"on_reject: skip", "approval.on_reject"},
          {"escalate: {after: 1h, to: []}", "name at least one approver"},
          {"expires_after: 1h, escalate: {after: 1h, to: [role:admin]}", "expires before that"},
      },
      with_approval);
  check_refusals({{with_step("wait: {for: 1s}, approval: {edit: [for]}"), "nothing to edit"}});
}
