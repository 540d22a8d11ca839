"""Concurrency, debounce and retention."""

import resource

import pytest

from support import at_once, eventually, expect, hold, parse_time, problem
from support.steps import gate, read_step
from triggers import DONE, WAIT_FOR_GO, Hook, milliseconds, ticks


def limited(server, steps=WAIT_FOR_GO, **concurrency):
    return Hook(server, beside={"steps": steps, "concurrency": concurrency})


def statuses(server, runs):
    return [server.get_run(run)["status"] for run in runs]


def release(server, run):
    server.wait_for(run, "waiting")
    expect(server.send_event(run, "go"), 202)
    return server.wait_for(run, "succeeded")


def test_the_queue_is_first_in_first_out_also_across_a_kill(server):
    hook = limited(server, limit=2)
    runs = [hook.run({"n": n}) for n in range(4)] + [server.start_run("hook")]
    for run in runs[:2]:
        server.wait_for(run, "waiting")
    server.restart()

    assert statuses(server, runs) == ["waiting"] * 2 + ["queued"] * 3
    assert server.get_run(runs[2])["started_at"] is None
    assert "concurrency" in server.transcript(runs[2], "run_queued")[0]["reason"]
    release(server, runs[1])
    server.wait_for(runs[2], "waiting")
    late = hook.run({"n": "late"})
    assert statuses(server, [*runs[3:], late]) == ["queued"] * 3
    for ending, starting in [(runs[0], runs[3]), (runs[2], runs[4]), (runs[3], late)]:
        assert statuses(server, [starting]) == ["queued"]
        release(server, ending)
        server.wait_for(starting, "waiting")


def test_a_burst_never_passes_the_limit(server, receiver):
    hook = limited(server, [read_step("call", receiver.url)], limit=3)
    at_once(30, lambda n: expect(hook.post({"n": n}), 200))
    runs = [server.wait_for(run, "succeeded") for run in hook.runs()]

    assert len(runs) == len(receiver.calls()) == 30
    spans = [(parse_time(run["started_at"]), parse_time(run["ended_at"])) for run in runs]
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) <= 3


def test_each_key_has_its_own_limit(server):
    hook = limited(server, limit=1, key="{{ stimulus.customer }}")
    a1, a2, b1, b2 = (hook.run({"customer": name, "n": n}) for n, name in enumerate("aabb"))
    server.wait_for(a1, "waiting")
    release(server, b1)
    server.wait_for(b2, "waiting")
    assert statuses(server, [a1, a2]) == ["waiting", "queued"]


def test_every_way_to_end_frees_the_place(server):
    steps = [gate(), {"id": "stop", "fail": "On purpose"}]
    hook = limited(server, steps, limit=1)
    failing, rejected, withdrawn, cancelled, last = (hook.run({"n": n}) for n in range(5))

    approval = server.pending(failing)
    assert expect(server.cancel(withdrawn), 200)["started_at"] is None
    assert statuses(server, [rejected, cancelled, last]) == ["queued"] * 3
    server.approve(approval)
    server.reject(server.pending(rejected))
    server.wait_for(cancelled, "awaiting_approval")
    assert statuses(server, [last]) == ["queued"]
    expect(server.cancel(cancelled), 200)
    server.wait_for(last, "awaiting_approval")
    assert statuses(server, [failing, rejected, withdrawn]) == ["failed", "cancelled", "cancelled"]


def test_raising_or_removing_the_limit_lets_the_queue_move(server):
    hook = limited(server, limit=1)
    runs = [hook.run({"n": n}) for n in range(4)]
    hook.edit({"steps": WAIT_FOR_GO, "concurrency": {"limit": 2}})
    server.wait_for(runs[1], "waiting")
    assert statuses(server, runs[2:]) == ["queued"] * 2
    hook.edit({"steps": WAIT_FOR_GO})
    for run in runs:
        server.wait_for(run, "waiting")


def test_skip_starts_nothing_while_it_is_full_and_says_why(server):
    hook = limited(server, limit=1, on_limit="skip")
    first = server.wait_for(hook.run({"n": 1}), "waiting")

    skipped = hook.send({"n": 2})
    assert (skipped["outcome"], skipped["run_id"]) == ("skipped", None)
    assert "concurrency" in skipped["reason"]
    assert "concurrency" in problem(server.post(f"{hook.path}/runs"), 409)["detail"]
    release(server, first)
    assert hook.outcome({"n": 3}) == "started"
    assert len(hook.runs()) == 2


def test_cancel_previous_keeps_the_newest_run_of_each_key(server):
    hook = limited(server, [gate()], limit=1, key="{{ stimulus.pr }}", on_limit="cancel_previous")
    other, old = hook.run({"pr": 1}), hook.run({"pr": 2})
    approval = server.pending(old)
    *passed_over, newest = (hook.run({"pr": 2, "push": push}) for push in range(3))

    server.wait_for(newest, "awaiting_approval")
    for run in (old, *passed_over):
        assert server.wait_for(run, "cancelled")["error"]["cause"] == "cancelled"
    problem(server.decide(approval, "approve"), 409)
    server.wait_for(other, "awaiting_approval")


def test_cancel_previous_closes_a_call_in_flight(server, receiver):
    steps = [read_step("call", receiver.on("/slow", hold(), 200))]
    hook = limited(server, steps, limit=1, on_limit="cancel_previous")
    old = hook.run({"n": 1})
    (call,) = receiver.wait_for(1)
    new = server.wait_for(hook.run({"n": 2}), "succeeded")

    assert parse_time(server.wait_for(old, "cancelled")["ended_at"]) <= parse_time(new["ended_at"])
    eventually(lambda: call.hung_up)


FULL_DISK = pytest.mark.embedded_store("limits the size of the store's files")


@pytest.mark.parametrize("fault", ["kill", pytest.param("failed write", marks=FULL_DISK)])
def test_a_fault_as_the_run_ends_frees_its_place_for_later_ticks(server, receiver, fault):
    held = hold()
    server.save(
        "single",
        stimulus={"type": "schedule", "every": "1s"},
        concurrency={"limit": 1, "on_limit": "skip"},
        steps=[read_step("call", receiver.on("/slow", held, 200))],
    )
    skipped = eventually(lambda: server.deliveries("single", outcome="skipped"))
    assert "concurrency" in skipped[0]["reason"]
    (first,) = server.runs("single")
    receiver.wait_for(1)

    if fault == "kill":
        held.released.set()
        server.kill()
    else:
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, 1))
        held.released.set()
        assert server.wait_for_exit() != 0
    server.start()

    server.wait_for(first, "succeeded")
    for run in ticks(server, "single", at_least=3):
        server.wait_for(run, "succeeded")


def test_a_burst_becomes_one_run_with_the_last_payload_for_each_key(server):
    debounce = {"for": "3s", "key": "{{ stimulus.pr }}"}
    hook = Hook(server, beside={"debounce": debounce}, filter="push < 9")
    for pr, push in [(1, 1), (2, 1), (1, 2), (1, 3), (1, 2), (1, 9)]:
        expect(hook.post({"pr": pr, "push": push}), 200)
    assert server.run("hook", {"pr": 0})["status"] == "succeeded"  # By hand there is no delay.
    ticks(server, "hook", at_least=3)

    log = [entry for entry in server.deliveries("hook")[::-1] if entry["type"] == "webhook"]
    outcomes = [entry["outcome"] for entry in log]
    assert outcomes == ["debounced", "started", "debounced", "started", "duplicate", "filtered"]
    assert log[0]["reason"]
    for entry, payload in [(log[1], {"pr": 2, "push": 1}), (log[3], {"pr": 1, "push": 3})]:
        run = server.wait_for(entry["run_id"], "succeeded")
        assert run["stimulus"] == payload
        assert milliseconds(run["created_at"]) >= milliseconds(entry["time"]) + 3000
    assert len(hook.runs()) == 3


def test_a_burst_outlives_a_kill_and_the_next_one_is_new(server):
    hook = Hook(server, beside={"debounce": {"for": "2s"}})
    # More than the ten idle deliveries a second that keep their body.
    at_once(15, lambda n: expect(hook.post({"n": n}), 200))
    expect(hook.post({"n": "last"}), 200)
    server.restart()

    (run,) = ticks(server, "hook", at_least=1)
    assert server.wait_for(run, "succeeded")["stimulus"] == {"n": "last"}
    assert hook.outcomes() == ["debounced"] * 15 + ["started"]
    expect(hook.post({"n": "next"}), 200)
    _, run = ticks(server, "hook", at_least=2)
    assert server.get_run(run)["stimulus"] == {"n": "next"}


def test_a_pause_or_a_delete_stops_a_burst_that_is_waiting(server):
    paused, deleted, witness = (
        Hook(server, name, {"debounce": {"for": "3s"}}) for name in ("paused", "deleted", "witness")
    )
    paused.send({})
    paused.command("pause")
    deleted.send({})
    expect(server.delete(deleted.path), 204)
    Hook(server, "deleted")
    witness.send({})

    ticks(server, "witness", at_least=1)
    assert [run["automation"] for run in server.runs()] == ["witness"]


def test_retention_removes_only_ended_runs_and_keeps_their_ids_used(server):
    server.save("kept", steps=DONE)
    kept = server.run("kept")
    steps = [gate() | {"if": "stimulus.ask == true"}]
    hook = Hook(server, beside={"steps": steps, "retention": "1s"})
    suspended = server.wait_for(hook.run({"ask": True}), "awaiting_approval")
    ended = hook.send({"ask": False})["run_id"]
    server.restart()

    def gone(run_id):
        return server.get(f"/v1/runs/{run_id}").status_code == 404

    eventually(lambda: gone(ended), what="the ended run to go")
    problem(server.get(f"/v1/runs/{ended}/transcript"), 404)
    assert {run["id"] for run in server.runs()} == {kept["id"], suspended["id"]}
    assert server.runs("hook", status="succeeded") == []
    assert hook.outcome({"ask": False}) == "duplicate"

    server.approve(server.pending(suspended))
    eventually(lambda: gone(suspended["id"]), what="the approved run to go")
    assert server.approvals(automation="hook") == []
    assert server.get_run(kept) == kept
