"""A `call` makes one child, which lives and ends with its caller."""

from calling import (
    bodies,
    call,
    child_of,
    pause_for,
    rehearse,
    retry_to_end,
    run_to_end,
    start_retry,
    to_end,
    warnings_of,
)
from controls import loop
from support import expect, hold, problem, step_of
from support.steps import failure_of, gate, output_of, read_step, write_step
from threads import YEARLY

GREETING = {
    "type": "on_demand",
    "inputs": {"who": {"type": "string", "required": True}, "word": {"default": "Hello"}},
}


def send(receiver, name="send", **beside):
    return write_step(name, f"{receiver.url}/{name}", "{{ stimulus }}", **beside)


def test_a_call_gives_its_input_and_takes_the_childs_output_or_failure(server):
    text = {"text": "{{ stimulus.word }}, {{ stimulus.who }}", "by": "{{ trigger.type }}"}
    refuse = {"id": "refuse", "if": 'stimulus.who == "nobody"', "fail": "who is that?"}
    server.save("child", stimulus=GREETING, steps=[refuse, {"id": "greet", "set": text}])
    run = run_to_end(server, [call("child", {"who": "{{ stimulus.who }}"})], {"who": "Ann"})
    assert output_of(run) == {"text": "Hello, Ann", "by": "call"}
    child = child_of(server, run)
    assert (child["parent_run_id"], run["parent_run_id"]) == (run["id"], None)
    assert step_of(run, "call")["run_id"] == child["id"]

    failed = to_end(server, stimulus={"who": "nobody"})
    message = failure_of(failed, step="call")
    assert "who is that?" in message and child_of(server, failed)["id"] in message
    assert "must be of type string" in failure_of(to_end(server, stimulus={"who": 7}))
    assert len(server.runs("child")) == 2

    passed = run_to_end(server, [call("child", {"who": "nobody"}, on_error="continue")])
    assert passed["status"] == "succeeded" and "who is that?" in warnings_of(passed)
    assert '"gone"' in failure_of(run_to_end(server, [call("gone")]), "not_configured")

    slip = {"id": "slip", "fail": "never mind", "on_error": "continue"}
    server.save("child", steps=[slip], output={"same": "{{ stimulus.text }}"})
    text = "0123456789" * 100_000
    steps = [call("child", {"text": "{{ stimulus.text }}"})]
    run = run_to_end(server, steps, {"text": text}, output="{{ steps.call.output.same | length }}")
    assert output_of(run) == len(text)
    assert "has 1 warning" in warnings_of(run)


def test_each_call_makes_one_child_through_crashes(server, receiver):
    held = hold()
    look = read_step("look", receiver.on("/look", held))
    steps = [look, gate(), send(receiver), {"id": "own", "set": "{{ stimulus.n }}"}]
    server.save("child", steps=steps)
    count = 6
    calls = loop(list(range(count)), call("child", {"n": "{{ item }}"}), concurrency=count)
    server.save("job", steps=[calls])
    run = server.start_run("job")
    server.restart()
    receiver.wait_for(count, "/look")
    server.restart()
    held.release()
    server.wait_for(run, "waiting")
    for child in server.runs("child"):
        server.approve(server.pending(child))

    assert output_of(server.finished(run)) == list(range(count))
    assert sorted(body["n"] for body in bodies(receiver, "/send")) == list(range(count))
    assert len(server.runs("child")) == count


def test_retrying_the_caller_retries_the_child(server, receiver):
    receiver.on("/second", 400, 500, 200)
    server.save("child", steps=[send(receiver, "first"), send(receiver, "second")])
    failed = run_to_end(server, [call("child", {"n": 1})])
    failure_of(failed, step="call")
    unknown = retry_to_end(server, failed)
    failure_of(unknown, step="call")
    assert child_of(server, unknown)["retry_of"] == child_of(server, failed)["id"]

    last = start_retry(server, unknown)
    doubt = server.pending(child_of(server, last))
    assert (doubt["kind"], doubt["step"]) == ("in_doubt", "second")
    server.approve(doubt)
    output_of(server.finished(last))
    assert len(receiver.calls("/first")) == 1
    assert len({one.key for one in receiver.calls("/second")}) == 1

    assert "repeat_writes" in problem(server.retry(last, from_step="call"), 409)["detail"]
    output_of(retry_to_end(server, last, from_step="call", repeat_writes=True))
    assert len({one.key for one in receiver.calls("/first")}) == 2


def test_a_child_that_a_person_has_retried_is_not_run_again(server, receiver):
    receiver.on("/send", 400, 200)
    server.save("child", steps=[send(receiver)], output="sent")
    failed = run_to_end(server, [call("child", {"n": 1})])
    mended = retry_to_end(server, child_of(server, failed))
    retried = retry_to_end(server, failed)
    assert output_of(retried) == "sent"
    assert child_of(server, retried)["id"] == mended["id"]
    assert len(receiver.calls()) == 2


def test_a_retry_gives_a_changed_input_to_a_new_child_even_after_a_pause(server, receiver):
    receiver.on("/send", 400, 200)
    server.save("child", steps=[send(receiver)])
    failed = run_to_end(server, [call("child", {"to": "wrong"})])
    server.save("job", steps=[call("child", {"to": "right"})])
    expect(server.post("/v1/automations/child/pause"), 200)
    refused = retry_to_end(server, failed)
    assert "paused" in failure_of(refused)

    expect(server.post("/v1/automations/child/resume"), 200)
    output_of(retry_to_end(server, refused))
    assert bodies(receiver) == [{"to": "wrong"}, {"to": "right"}]


def test_a_child_that_has_cleaned_up_is_begun_anew_only_on_request(server, receiver):
    receiver.on("/second", 400, 200)
    steps = [send(receiver, "first"), send(receiver, "second")]
    server.save("child", steps=steps, on_failure=[send(receiver, "undo")])
    failed = run_to_end(server, [call("child", {"n": 1})])
    refused = retry_to_end(server, failed)
    assert "from_step" in failure_of(refused)
    output_of(retry_to_end(server, refused, from_step="call", repeat_writes=True))
    paths = [one.path for one in receiver.calls()]
    assert paths == ["/first", "/second", "/undo", "/first", "/second"]


def test_a_cancel_or_a_timeout_ends_the_child_and_its_own(server, receiver):
    server.save("grandchild", steps=[gate(), send(receiver)])
    server.save("child", steps=[call("grandchild")])
    server.save("job", steps=[call("child")])
    run = server.start_run("job")
    child = child_of(server, run)
    grandchild = child_of(server, child)
    approval = server.pending(grandchild)
    server.wait_for(run, "waiting")
    server.restart()
    expect(server.cancel(run), 200, 202)
    server.wait_for(run, "cancelled")
    assert [server.get_run(one)["status"] for one in (child, grandchild)] == ["cancelled"] * 2
    problem(server.decide(approval, "approve"), 409)

    run = server.start_run("job")
    server.reject(server.pending(child_of(server, child_of(server, run))), comment="not today")
    assert "not today" in failure_of(server.finished(run), step="call")

    late = run_to_end(server, [call("child", timeout="200ms")])
    failure_of(late, "timeout", "call")
    assert child_of(server, late)["status"] == "cancelled"
    assert receiver.calls() == []


def test_the_callers_clock_stands_still_while_the_childs_does(server):
    server.save("asks", steps=[gate()], output="approved")
    server.save("waits", steps=[pause_for()])
    for name in ("asks", "waits"):
        server.save(f"calls-{name}", steps=[call(name)], budget={"wall_clock": "5s"})
    patient = server.start_run("calls-asks")
    approval = server.pending(child_of(server, patient))

    timed = to_end(server, "calls-waits")
    failure_of(timed, "wall_clock_cap")
    assert child_of(server, timed)["status"] == "cancelled"
    server.approve(approval)
    assert output_of(server.finished(patient)) == "approved"


def test_calls_nest_eight_deep(server):
    deeper = call("job", {"left": "{{= stimulus.left - 1 }}"}, **{"if": "stimulus.left > 0"})
    output_of(run_to_end(server, [deeper], {"left": 8}))
    assert len(server.runs("job")) == 9
    assert "8 deep" in failure_of(to_end(server, stimulus={"left": 9}))


def test_a_call_fails_at_once_if_its_callers_hold_what_it_needs(server):
    back = call("job", {"group": "{{ stimulus.group }}", "next": None})
    server.save("between", steps=[back])
    onward = call("between", {"group": "{{ stimulus.next }}"}, **{"if": "stimulus.next != null"})
    for on_limit in ("queue", "cancel_previous"):
        limit = {"limit": 1, "key": "{{ stimulus.group }}", "on_limit": on_limit}
        run = run_to_end(server, [onward], {"group": "a", "next": "a"}, concurrency=limit)
        assert "would never start" in failure_of(run)
        output_of(to_end(server, stimulus={"group": "a", "next": "b"}))

    server.save("job", stimulus={**YEARLY, "thread": "continue"}, steps=[onward])
    assert "thread" in failure_of(to_end(server, stimulus={"next": "a"}))


def test_children_take_turns_at_their_automations_places(server, receiver):
    server.save("child", steps=[gate(), send(receiver)], concurrency={"limit": 1})
    server.save("job", steps=[call("child", {"n": "{{ stimulus.n }}"})])
    runs, children = [], []
    for number in range(3):
        runs.append(server.start_run("job", {"n": number}))
        children.append(child_of(server, runs[-1]))
    assert [child["status"] for child in children[1:]] == ["queued"] * 2

    expect(server.cancel(runs[1]), 200, 202)
    server.wait_for(runs[1], "cancelled")
    for number in (0, 2):
        server.approve(server.pending(children[number]))
        output_of(server.finished(runs[number]))
    assert bodies(receiver) == [{"n": 0}, {"n": 2}]


def test_a_child_that_is_not_waited_for_has_its_own_life_and_budget(server, receiver):
    paid = {"id": "paid", "http": {"url": receiver.url + "/paid", "cost_usd": 0.5}}
    server.save("child", steps=[pause_for(), paid])
    steps = [call("child", wait=False), gate()]
    server.save("job", steps=steps, budget={"cost_usd": 0.1, "daily_usd": 0.1})
    run = server.start_run("job")
    server.reject(server.pending(run))
    cancelled = server.wait_for(run, "cancelled")
    (child,) = server.runs("child")
    assert step_of(cancelled, "call")["output"] == {"run_id": child["id"]}

    retried = start_retry(server, cancelled)
    server.approve(server.pending(retried))
    assert server.wait_for(retried, "succeeded")["cost_usd"] == 0
    expect(server.send_event(child, "go"), 202)
    assert server.wait_for(child, "succeeded")["cost_usd"] == 0.5
    assert len(server.runs("child")) == len(receiver.calls()) == 1


def test_deleting_either_automation_leaves_no_run_waiting(server):
    def start_both():
        server.save("child", steps=[gate()])
        server.save("job", steps=[call("child")])
        run = server.start_run("job")
        child = child_of(server, run)
        server.pending(child)
        return run, child

    run, _ = start_both()
    expect(server.delete("/v1/automations/child"), 204)
    assert "deleted" in failure_of(server.finished(run), step="call")

    _, child = start_both()
    expect(server.delete("/v1/automations/job"), 204)
    assert "deleted" in server.wait_for(child, "cancelled")["error"]["message"]

    run, child = start_both()
    for name in ("job", "child"):
        expect(server.post(f"/v1/automations/{name}/pause"), 200)
    server.approve(server.pending(child))
    server.wait_for(run, "succeeded")


def test_the_child_of_a_dry_run_is_one_too(server, receiver):
    server.save("reads", steps=[gate(), read_step("look", receiver.url + "/look")], output="seen")
    server.save("writes", steps=[send(receiver)])
    steps = [
        call("reads", id="reads"),
        call("writes", id="writes"),
        call("writes", wait=False, id="apart"),
        {"id": "known", "set": "{{ steps.reads.output }}"},
        {"id": "unknown", "set": "{{ steps.writes.output }}"},
    ]
    server.save("job", steps=steps)
    run = rehearse(server)
    assert step_of(run, "known")["output"] == "seen"
    assert step_of(run, "unknown")["status"] == "skipped"
    for entry in server.transcript(run, "child_started"):
        assert server.wait_for(entry["run_id"], "succeeded")["dry_run"]
    assert [one.path for one in receiver.calls()] == ["/look"]
