"""A run in a backup may have gone on since, so after a restore its next write is in doubt."""

import pytest

from archives import Target, back_up
from support import answer, eventually, hold, step_of
from support.agents import add_note, agent, open_shop, pending_by_order, refund
from support.model import use
from support.steps import failure_of, gate, output_of, read_step, write_step
from threads import shell


@pytest.fixture
def restore(server, make_embedded_server):
    """`restore()` ends the server, and gives one that was restored from its last moment."""

    def restored():
        target = Target(make_embedded_server, server)
        backup = back_up(server)
        server.kill()
        target.restore(backup)
        return target.server.start()

    return restored


def doubt_about(server, run, step):
    approval = server.pending(run)
    assert (approval["kind"], approval["step"]) == ("in_doubt", step)
    return approval


def paths(receiver):
    return [call.path for call in receiver.calls()]


def writes(receiver, *names, **beside):
    return [write_step(name, f"{receiver.url}/{name}", **beside) for name in names]


def test_an_approved_write_is_asked_about_once_more(server, restore, receiver):
    steps = [*writes(receiver, "first", approval=True), *writes(receiver, "second")]
    run = server.run_steps(steps)
    restored = restore()
    restored.approve(restored.pending(run))
    doubt = doubt_about(restored, run, "first")
    assert "restored from a backup" in doubt["message"]
    assert doubt["action"]["url"] == receiver.url + "/first"
    assert paths(receiver) == []

    restored.restart().approve(doubt)
    output_of(restored.finished(run))
    assert paths(receiver) == ["/first", "/second"]

    fresh = restored.run("job")
    restored.approve(restored.pending(fresh))
    output_of(restored.finished(fresh))


def test_the_doubt_outlasts_what_says_nothing_of_the_next_write(server, restore, receiver):
    run = server.run_steps(
        [
            {"id": "wait", "wait": {"event": "go"}},
            read_step("read", receiver.url + "/read"),
            shell("touch own-file"),
            *writes(receiver, "keyed", idempotent=True),
            *writes(receiver, "skipped", "made", "last"),
        ]
    )
    restored = restore()
    restored.send_event(run, "go")
    restored.approve(doubt_about(restored, run, "skipped"), skip=True)
    restored.approve(doubt_about(restored, run, "made"))
    assert step_of(restored.wait_for(run, "succeeded"), "skipped")["status"] == "skipped"
    assert paths(receiver) == ["/read", "/keyed", "/made", "/last"]


def test_a_command_with_a_network_counts_as_a_write(server, restore):
    run = server.run_steps([gate(), shell("true")], sandbox={"network": ["shop.example"]})
    restored = restore()
    restored.approve(restored.pending(run))
    restored.approve(doubt_about(restored, run, "command"))
    output_of(restored.finished(run))


def test_on_interrupt_decides_as_after_a_crash(server, restore, receiver):
    run = server.run_steps([gate(), *writes(receiver, "pay", on_interrupt="fail")])
    restored = restore()
    restored.approve(restored.pending(run))
    assert "restored from a backup" in failure_of(restored.finished(run), "interrupted", "pay")
    assert paths(receiver) == []


def test_a_call_in_flight_and_a_queued_run_are_both_in_doubt(server, restore, receiver):
    receiver.on("/pay", hold(), 200)
    server.save("job", steps=writes(receiver, "pay", "tell"), concurrency={"limit": 1})
    calling, queued = server.start_run("job"), server.start_run("job")
    receiver.wait_for()
    restored = restore()
    restored.approve(doubt_about(restored, calling, "pay"))
    output_of(restored.finished(calling))
    first, again = receiver.calls("/pay")
    assert first.key == again.key
    restored.reject(doubt_about(restored, queued, "pay"))
    assert paths(receiver) == ["/pay", "/pay", "/tell"]


def test_each_open_item_is_in_doubt_and_later_ones_are_not(server, restore, receiver):
    each = {"items": [0, 1, 2, 3, 4], "concurrency": 2, "steps": writes(receiver, "send")}
    run = server.run_steps([gate(), {"id": "loop", "each": each}])
    restored = restore()
    restored.approve(restored.pending(run))
    doubts = eventually(lambda: restored.approvals(run=run["id"], status="pending"))
    assert sorted(doubt["step"] for doubt in doubts) == ["loop[0].send", "loop[1].send"]
    for doubt in doubts:
        restored.approve(doubt)
    output_of(restored.finished(run))
    assert len(receiver.calls()) == 5


def test_each_waiting_call_of_an_agent_is_in_doubt(server, restore, receiver, model):
    open_shop(server, receiver)
    model.says(use(refund(1), refund(2)), use(add_note()), answer("Done"))
    model.save_to(server)
    run = server.run_steps([agent()])
    asked = pending_by_order(server, run, 2)
    restored = restore()
    for order, left in ((1, 2), (2, 1)):
        restored.approve(asked[order])
        doubt = pending_by_order(restored, run, left)[order]
        assert doubt["kind"] == "in_doubt"
        assert len(receiver.calls()) == order - 1
        restored.approve(doubt)
        receiver.wait_for(order)
    assert output_of(restored.finished(run)) == "Done"
    assert paths(receiver) == ["/refunds", "/refunds", "/notes"]
