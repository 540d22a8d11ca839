"""Ticks that come while a run holds the thread that they go on in."""

import pytest

from people import add_member
from support import eventually, expect
from support.steps import gate, write_step
from threads import start_thread
from triggers import ticks


def every_second(caller, receiver, beside=None, **settings):
    steps = [gate(), write_step("report", receiver.url, {"slot": "{{ trigger.time }}"})]
    stimulus = {"type": "schedule", "every": "1s", "thread": "continue", **settings}
    caller.save("job", stimulus=stimulus, steps=steps, **(beside or {}))


def skipped(caller):
    return caller.deliveries("job", outcome="skipped")


@pytest.mark.parametrize("thread", ["own", "named", "own, with room under a limit"])
def test_one_tick_waits_and_the_rest_are_skipped(server, receiver, model, thread):
    member = add_member(server, "member")
    if thread == "named":
        model.save_to(server)
        every_second(member, receiver, thread=start_thread(member, shared=True)["id"])
    else:
        every_second(member, receiver, {} if thread == "own" else {"concurrency": {"limit": 9}})
    (first, *_) = eventually(lambda: skipped(member), what="a skipped tick")
    assert "an earlier tick already waits" in first["reason"]
    asking, waiting = ticks(member, "job")
    member.wait_for(waiting, "waiting")
    by_hand = member.wait_for(member.start_run("job"), "waiting")

    expect(member.cancel(waiting), 200)
    *_, successor = ticks(member, "job", at_least=4)
    expect(member.post("/v1/automations/job/pause"), 200)
    for run in (asking, by_hand, successor):
        member.approve(member.pending(run))
        member.wait_for(run, "succeeded")
    slots = [run["trigger"]["time"] for run in (asking, by_hand, successor)]
    assert [call.json["slot"] for call in receiver.calls()] == slots
    assert len(member.runs("job")) == 4


def test_with_missed_all_every_tick_waits(server, receiver):
    every_second(server, receiver, missed="all")
    ticks(server, "job", at_least=4)
    assert skipped(server) == []
