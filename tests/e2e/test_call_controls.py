"""A child is held to its callers' guardrails, autonomy and money, and keeps their secrets."""

import json

import pytest

from calling import bodies, call, child_of, retry_to_end, run_to_end, start_retry, to_end
from controls import NEVER_ASK, act, loop, requests_to, save_shop
from hiding import assert_hidden
from people import add_member
from support import Reply, eventually, expect
from support.agents import agent, last_results
from support.model import tool, use
from support.steps import failure_of, gate, output_of, read_step, write_step
from threads import idle, send

TOKEN = "tok-4f9a1c77e2b05d38"
NOTE = {
    "type": "on_demand",
    "inputs": {"text": {"type": "string", "required": True, "description": "What to note"}},
}


@pytest.fixture
def shop(server, receiver):
    save_shop(server, receiver)


def take_note(text="seen"):
    return use(tool("automation__child", {"text": text}))


def test_the_guardrails_of_every_caller_bind_a_child(server, receiver, shop):
    server.save("grandchild", steps=[act("note", {"amount": "{{ stimulus.amount }}"})])
    passing = {"amount": "{{ stimulus.amount }}"}
    server.save("child", steps=[call("grandchild", passing, on_error="continue")])
    rules = [{"rule": "Nothing above 100", "match": "args.amount > 100"}]
    steps = [call("child", passing, on_error="continue")]
    output_of(run_to_end(server, steps, {"amount": 100}, guardrails=rules))

    blocked = to_end(server, stimulus={"amount": 101})
    assert "Nothing above 100" in failure_of(blocked, "guardrail", "call")
    grandchild = child_of(server, child_of(server, blocked))
    failure_of(retry_to_end(server, grandchild), "guardrail")

    steps = [call("grandchild", passing, wait=False)]
    apart = run_to_end(server, steps, {"amount": 102}, guardrails=rules)
    failure_of(server.finished(output_of(apart)["run_id"]), "guardrail")

    server.save("job", steps=[call("child", passing)])
    output_of(retry_to_end(server, blocked))
    assert bodies(receiver) == [{"amount": 100}, {"amount": 101}]


def test_the_stricter_autonomy_of_the_two_holds(server, receiver, shop):
    server.save("child", steps=[act("refund")], autonomy=NEVER_ASK)
    output_of(run_to_end(server, [call("child")], autonomy=NEVER_ASK))
    failure_of(run_to_end(server, [call("child")], autonomy={"payment": "deny"}), "denied")

    def assert_asks():
        run = server.start_run("job")
        server.reject(server.pending(child_of(server, run)))
        assert "rejected" in failure_of(server.finished(run))

    server.save("job", steps=[call("child")])
    assert_asks()
    server.save("child", steps=[act("refund")])
    server.save("job", steps=[call("child")], autonomy=NEVER_ASK)
    assert_asks()
    assert requests_to(receiver) == ["POST /refunds"]


def test_children_spend_from_their_callers_budget(server, receiver, shop):
    server.save("grandchild", steps=[act("lookup")])
    server.save("child", steps=[act("lookup"), call("grandchild")])
    calls = loop(list(range(6)), call("child"), concurrency=6)
    run = run_to_end(server, [calls], budget={"cost_usd": 0.12})
    assert (run["status"], run["cost_usd"]) == ("succeeded", 0.12)

    capped = run_to_end(server, [calls], budget={"cost_usd": 0.05})
    assert '"job"' in failure_of(capped, "cost_cap")
    assert (len(receiver.calls()), capped["cost_usd"]) == (17, 0.05)

    def is_counted_once():
        usage = server.read("/v1/usage")
        assert (usage["cost_usd"], usage["reserved_usd"]) == (0.17, 0)
        spent = {one["automation"]: one["cost_usd"] for one in usage["by_automation"]}
        assert spent.keys() == {"child", "grandchild"}
        return True

    eventually(is_counted_once)
    server.save("child", steps=[act("lookup")], budget={"cost_usd": 0.005})
    failure_of(run_to_end(server, [call("child")]), "cost_cap")
    assert len(receiver.calls()) == 17


@pytest.mark.parametrize("capped", ["job", "child"])
def test_the_daily_cap_of_either_automation_holds(server, receiver, shop, capped):
    for name, step in {"child": act("lookup"), "job": call("child")}.items():
        budget = {"cost_usd": 0.01, "daily_usd": 0.02 if name == capped else 100}
        server.save(name, steps=[step], budget=budget)
    for _ in range(2):
        output_of(to_end(server))
    assert "daily_usd" in failure_of(to_end(server), "cost_cap")
    assert len(receiver.calls()) == 2


def test_a_child_is_as_untrusted_as_its_callers_input(server, receiver, model, agent_shop):
    model.says(lambda asked: "Done." if asked.results else use(tool("shop__add_note")))
    server.save("child", steps=[agent()])
    server.save("job", stimulus={"type": "webhook"}, steps=[call("child")])
    output_of(to_end(server))
    assert len(receiver.calls()) == 1

    expect(server.deliver(server.webhook("job")["token"], {"text": "hello"}), 202)
    (approval,) = eventually(lambda: server.approvals(status="pending"))
    assert (approval["automation"], approval["kind"]) == ("child", "tool_call")
    assert len(receiver.calls()) == 1


def test_an_agent_calls_an_automation_as_a_write(server, receiver, model, agent_shop):
    note = write_step("note", receiver.url + "/notes", "{{ stimulus }}")
    server.save("child", description="Takes a note", stimulus=NOTE, steps=[note], output="noted")
    model.says(use(tool("automation__child")), take_note(), take_note(), "Done.")
    steps = [agent(["automation:child"])]
    run = run_to_end(server, steps)
    assert output_of(run) == "Done."
    first, misfit, made, repeated = model.requests()
    assert first.schemas["automation__child"] == {
        "type": "object",
        "properties": {"text": {"type": "string", "description": "What to note"}},
        "required": ["text"],
    }
    assert "Takes a note" in json.dumps(first.json["tools"])
    assert "text" in misfit.results[-1].text and misfit.results[-1].is_error
    assert made.results[-1].text == "noted"
    assert "already made" in repeated.results[-1].text
    assert child_of(server, run)["parent_run_id"] == run["id"]

    rules = [{"rule": "No rude notes", "match": 'args.text == "rude"'}]
    server.save("job", steps=steps, autonomy={"write": "ask"}, guardrails=rules)
    model.says(take_note("rude"), take_note("kind"), "Done.")
    run = server.start_run("job")
    asked = server.pending(run)
    assert (asked["action"]["automation"], asked["action"]["args"]) == ("child", {"text": "kind"})
    assert "No rude notes" in last_results(model)[-1].text
    server.restart().approve(asked)
    server.approve(server.pending(child_of(server, run)))
    output_of(server.finished(run))
    assert bodies(receiver) == [{"text": "seen"}, {"text": "kind"}]


def test_an_agent_cannot_repeat_the_write_that_its_child_has_in_doubt(
    server, receiver, model, agent_shop
):
    note = write_step("note", receiver.on("/notes", 500), "{{ stimulus }}")
    server.save("child", stimulus=NOTE, steps=[note])
    model.says(take_note("first wording"), take_note("second wording"), "Done.")
    run = run_to_end(server, [agent(["automation:child"])])
    assert bodies(receiver) == [{"text": "first wording"}]
    failure_of(run)


def test_hidden_values_pass_between_versions_that_admins_saved(server, receiver):
    login = read_step("login", receiver.on("/login", Reply(body={"access_token": TOKEN})))
    server.save("sign-in", steps=[login], output="{{ steps.login.output.body }}")
    server.save("use", steps=[write_step("use", receiver.url + "/use", {"t": "{{ stimulus.t }}"})])
    steps = [call("sign-in", id="in"), call("use", {"t": "{{ steps.in.output.access_token }}"})]
    output_of(run_to_end(server, steps))

    staff = read_step("staff", receiver.on("/staff", Reply(body={"salary": "98765.43"})))
    server.save("salary", steps=[staff], output="{{ steps.staff.output.body.salary }}")
    steps = [call("salary", id="in", sensitive=True), call("use", {"t": "{{ steps.in.output }}"})]
    output_of(run_to_end(server, steps))
    assert bodies(receiver, "/use") == [{"t": TOKEN}, {"t": "98765.43"}]
    assert_hidden(server, TOKEN, "98765.43")


def test_an_admins_hidden_values_do_not_reach_a_members_automation(server, receiver):
    member = add_member(server, "member")
    reply = Reply(body={"access_token": TOKEN, "user": "ann"})
    login = read_step("login", receiver.on("/login", reply))
    server.save("sign-in", steps=[login], output="{{ steps.login.output.body }}")
    member.save("relay", steps=[{"id": "same", "set": "{{ stimulus }}"}])
    server.save("post", steps=[write_step("out", receiver.url + "/out", "{{ stimulus }}")])

    def out(value):
        return write_step("out", receiver.url + "/out", {"value": value})

    output_of(run_to_end(member, [call("sign-in"), out("{{ steps.call.output.user }}")]))
    for thief in (
        out("{{ steps.call.output.access_token }}"),
        out("{{= btoa(steps.call.output.access_token) }}"),
        call("post", "{{ steps.call.output }}", id="out"),
    ):
        failed = run_to_end(member, [call("sign-in"), thief])
        assert "hidden value" in failure_of(failed, step="out")
        failure_of(retry_to_end(member, failed), step="out")

    member.save("child", steps=[out("{{ stimulus.access_token }}")])
    for name in ("child", "relay"):
        failed = run_to_end(server, [login, call(name, "{{ steps.login.output.body }}")])
        assert "hidden value" in failure_of(failed, step="call")
        failure_of(retry_to_end(member, child_of(server, failed)))
    assert bodies(receiver, "/out") == [{"value": "ann"}]
    assert_hidden(server, TOKEN)


def test_retrying_a_caller_repeats_no_write_that_its_retrier_could_not(server, receiver):
    member = add_member(server, "member")
    server.save_secret("KEY", TOKEN)
    pay = write_step("pay", receiver.on("/pay", 500, 200), {"key": "{{ secrets.KEY }}"})
    server.save("child", steps=[gate(approvers=["role:admin"]), pay])
    member.save("job", steps=[call("child")])
    run = member.start_run("job")
    child = child_of(server, run)
    server.approve(server.pending(child))
    failure_of(server.finished(run))
    expect(member.retry(child, repeat_writes=True), 403)

    again = start_retry(member, run, repeat_writes=True)
    server.wait_for(again, "failed", "waiting", "succeeded")
    assert len(receiver.calls()) == 1


def test_whoever_started_the_caller_may_not_approve_its_child(server, model, agent_shop):
    ann, bob = (add_member(server, "member", f"{name}@example.com") for name in ("ann", "bob"))
    server.save("child", stimulus=NOTE, steps=[gate(exclude_starter=True)])
    server.save("job", steps=[agent(["automation:child"])], autonomy={"write": "auto"})

    def assert_only_other_approves(run, starter, other):
        approval = server.pending(child_of(server, run))
        expect(starter.decide(approval, "approve"), 403)
        other.approve(approval)
        return server.wait_for(run, "succeeded")

    model.says(take_note("one"), "Done.", take_note("two"), "Done.")
    run = assert_only_other_approves(ann.start_run("job"), ann, bob)
    assert_only_other_approves(send(bob, idle(bob, run), "Once more, please"), bob, ann)
