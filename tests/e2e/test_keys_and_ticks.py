"""Keys that tell no runs apart, and ticks that come while a run waits."""

import pytest

from people import add_member
from support import eventually, expect
from support.steps import failure_of, gate, write_step
from triggers import Hook, ticks

KEY = "{{ stimulus.shop }}/{{ stimulus.customer.id }}"
LACKING = [
    ({"shop": "a", "costumer": {"id": 1}}, "is missing"),
    ({"shop": "a", "customer": {"id": None}}, "is null"),
    ({"shop": "a", "customer": {"id": " "}}, "is empty"),
]


def test_a_run_without_its_concurrency_key_fails_and_cancels_nobody(server, receiver):
    concurrency = {"limit": 1, "key": KEY, "on_limit": "cancel_previous"}
    steps = [write_step("greet", receiver.url, {"to": "{{ stimulus.customer }}"}), gate()]
    hook = Hook(add_member(server, "member"), beside={"concurrency": concurrency, "steps": steps})
    waiting = hook.run({"shop": "a", "customer": {"id": 0}})
    for body, words in LACKING:
        message = failure_of(hook.run(body))
        assert "`concurrency.key`" in message and f"`stimulus.customer.id` {words}" in message
    assert "stimulus.shop" in failure_of(server.run("hook"))
    server.wait_for(waiting, "awaiting_approval")
    assert [call.json for call in receiver.calls()] == [{"to": {"id": 0}}]
    eventually(lambda: server.automation("hook")["stats"]["success_rate"] == 0)


def test_a_delivery_without_its_debounce_key_fails_and_replaces_none(server, receiver):
    steps = [write_step("greet", receiver.url, {"to": "{{ stimulus.customer }}"})]
    hook = Hook(server, beside={"debounce": {"for": "1s", "key": KEY}, "steps": steps})
    hook.send({"shop": "a", "customer": {"id": 7}})
    for body, words in LACKING:
        message = failure_of(hook.run(body))
        assert "`debounce.key`" in message and f"`stimulus.customer.id` {words}" in message
    assert [call.json for call in receiver.wait_for()] == [{"to": {"id": 7}}]


def test_a_default_puts_runs_without_the_path_together(server):
    concurrency = {"limit": 1, "key": '{{ stimulus.customer | default("guest") }}'}
    hook = Hook(server, beside={"concurrency": concurrency, "steps": [gate()]})
    runs = [hook.run(body) for body in ({}, {"customer": None}, {"customer": "ann"})]
    assert [run["status"] for run in runs] == ["awaiting_approval", "queued", "awaiting_approval"]


def every_second(server, receiver, **settings):
    steps = [gate(), write_step("report", receiver.url, {"slot": "{{ trigger.time }}"})]
    stimulus = {"type": "schedule", "every": "1s", **settings}
    server.save("job", stimulus=stimulus, concurrency={"limit": 1}, steps=steps)


@pytest.mark.parametrize("missed", ["latest", "skip"])
def test_one_tick_waits_and_the_rest_are_skipped(server, receiver, missed):
    every_second(server, receiver, missed=missed)
    (skipped, *_) = eventually(lambda: server.deliveries("job", outcome="skipped"))
    assert "an earlier tick already waits" in skipped["reason"]
    asking, queued = ticks(server, "job")
    assert (asking["status"], queued["status"]) == ("awaiting_approval", "queued")
    by_hand = server.start_run("job")
    assert by_hand["status"] == "queued"

    expect(server.cancel(queued), 200)
    earlier = {run["id"] for run in (asking, queued, by_hand)}
    (successor,) = (run for run in ticks(server, "job", at_least=4) if run["id"] not in earlier)
    expect(server.post("/v1/automations/job/pause"), 200)
    for run in (asking, by_hand, successor):
        server.approve(server.pending(run))
        server.wait_for(run, "succeeded")
    assert len(receiver.calls()) == 3 and len(server.runs("job")) == 4


def test_with_missed_all_every_tick_waits(server, receiver):
    every_second(server, receiver, missed="all")
    ticks(server, "job", at_least=3)
    assert server.deliveries("job", outcome="skipped") == []


def test_the_parts_of_a_key_do_not_run_together(server):
    concurrency = {"limit": 1, "key": "{{ stimulus.repo }}-{{ stimulus.branch }}"}
    hook = Hook(server, beside={"concurrency": concurrency, "steps": [gate()]})
    for repo, branch in (("web-app", "main"), ("web", "app-main")):
        server.wait_for(hook.run({"repo": repo, "branch": branch}), "awaiting_approval")
    assert hook.run({"repo": "web", "branch": "app-main", "n": 2})["status"] == "queued"
