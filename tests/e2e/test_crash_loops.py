"""A run that keeps crashing the server fails alone, and `--safe` resumes nothing."""

import queue
import time

import pytest

from support import eventually, expect, hold, problem, step_of
from support.caps import CAPPED_FLAGS, capped
from support.steps import failure_of, gate, output_of, read_step, write_step

ONE_AT_A_TIME = "one at a time"
TINY = [{"id": "one", "set": 1}]


def is_suspect(server, run):
    return any(ONE_AT_A_TIME in (one["reason"] or "") for one in server.transcript(run, "waiting"))


def test_a_run_that_keeps_killing_its_node_fails_with_its_write_in_doubt(capped_server, receiver):
    server, slow, poisonings = capped_server, hold(), queue.Queue()

    def poison(call):
        poisonings.put(call)
        return hold()

    # Only an idempotent write is repeated after a crash. Its retry differs, by the run's id.
    harm = write_step("harm", receiver.on("/harm", poison), {"by": "{{ run.id }}"}, idempotent=True)
    steps = [
        {**harm, "if": "stimulus.is_poison == true"},
        read_step("slow", receiver.on("/slow", slow)),
    ]
    # Runs of one automation share a shard, so every crash hits them all.
    server.save("job", steps=steps)
    suspended = server.run_steps([gate(), *TINY], name="gated")
    innocent = [server.start_run("job", {"is_poison": False}) for _ in range(2)]
    receiver.wait_for(2, "/slow")
    run = server.start_run("job", {"is_poison": True})

    def call_or_ending():
        return not poisonings.empty() or server.get_run(run)["ended_at"]

    kills = 0
    while eventually(call_or_ending) and not poisonings.empty():
        poisonings.get()
        eventually(lambda: server.owner_of(run["id"])).restart()
        kills += 1
        assert kills < 20

    failed = server.get_run(run)
    assert kills >= 6
    assert "3 times it had resumed the run alone" in failure_of(failed, "resource_limit", "harm")
    assert step_of(failed, "harm")["outcome_unknown"]
    assert f"{run['id']} was at work in three crashes" in server.log

    slow.release()
    for one in innocent:
        server.wait_for(one, "succeeded")
        assert is_suspect(server, one)
    server.approve(server.pending(suspended))
    assert output_of(server.finished(suspended)) == 1
    assert server.pending(expect(server.retry(run), 202))["kind"] == "in_doubt"
    assert len(receiver.calls("/harm")) == kills


def test_suspects_take_turns_and_a_flapping_machine_fails_none(make_embedded_server, receiver):
    slow = hold()
    with capped(make_embedded_server(*CAPPED_FLAGS)) as server:
        server.save("job", steps=[read_step("slow", receiver.on("/slow", slow))])
        runs = [server.start_run("job") for _ in range(6)]
        for crashes in range(3):
            receiver.wait_for(6 * (crashes + 1))
            assert not is_suspect(server, runs[0])
            began = time.time()
            server.restart()

        assert output_of(server.run_steps(TINY, name="new")) == 1
        # No call has a reply, and yet each run gets its turn, 125 ms after the one before.
        assert receiver.wait_for(24)[-1].time - began >= 5 * 0.125
        assert all(is_suspect(server, run) for run in runs)

        for _ in range(8):
            server.restart()
            time.sleep(0.1)
        slow.release()
        for run in runs:
            server.wait_for(run, "succeeded")


def test_clean_stops_are_not_crashes(capped_server, receiver):
    server = capped_server
    loop = {"items": list(range(10_000)), "steps": [read_step("get", receiver.url)]}
    server.save("job", steps=[{"id": "all", "each": loop}])
    run = server.start_run("job")
    for _ in range(3):
        receiver.wait_for(len(receiver.calls()) + 1)
        assert server.stop() == 0
        server.start()

    receiver.wait_for(len(receiver.calls()) + 1)
    expect(server.cancel(run), 200, 202)
    server.wait_for(run, "cancelled")
    assert not is_suspect(server, run)


def test_safe_mode_resumes_nothing_and_loses_nothing(capped_server, receiver):
    server = capped_server
    server.save("read", steps=[read_step("get", receiver.on("/get", hold(), 200))])
    server.save("write", steps=[write_step("pay", receiver.on("/pay", hold()))])
    server.save("doomed", steps=[read_step("get", receiver.on("/doomed", hold()))])
    server.save("hook", stimulus={"type": "webhook"}, steps=TINY)
    token = server.webhook("hook")["token"]
    reading, writing, doomed = map(server.start_run, ["read", "write", "doomed"])
    gated = server.run_steps([gate(), *TINY], name="gated")
    receiver.wait_for(3)
    for name in ("ticking", "paused"):
        server.save(name, stimulus={"type": "schedule", "every": "1s"}, steps=TINY)
    napping = server.run_steps([{"id": "nap", "wait": {"for": "1s"}}, *TINY], name="nap")

    server.kill()
    server.flags.append("--safe")
    server.start()

    assert "safe mode" in server.log
    eventually(lambda: {node["state"] for node in server.items("/v1/admin/nodes")} == {"safe"})
    for refused in (server.post("/v1/automations/hook/runs"), server.deliver(token, {})):
        assert "safe mode" in problem(refused, 503)["detail"]
    cancelled = expect(server.cancel(writing), 200)
    assert step_of(cancelled, "pay")["outcome_unknown"]
    expect(server.post("/v1/automations/paused/pause"), 200)
    expect(server.delete("/v1/automations/doomed"), 204)
    problem(server.get(f"/v1/runs/{doomed['id']}"), 404)
    server.approve(server.pending(gated))
    before = server.runs()
    time.sleep(1.5)  # The nap and a tick fall due.
    assert server.runs() == before
    assert [server.get_run(run)["status"] for run in (reading, gated)] == ["running"] * 2
    assert len(receiver.calls()) == 3
    ticks = len(server.runs("ticking"))

    assert server.stop() == 0
    server.flags.remove("--safe")
    server.start()

    for run in (reading, gated, napping):
        server.wait_for(run, "succeeded")
    eventually(lambda: len(server.runs("ticking")) > ticks)
    assert server.automation("paused")["state"] == "paused"
    assert [call.path for call in receiver.calls()[3:]] == ["/get"]


@pytest.mark.parametrize(
    ("variable", "config", "state"),
    [("1", "", "safe"), ("", "safe: true", "safe"), ("false", "safe: true", "ready")],
)
def test_safe_mode_has_a_variable_and_a_key(
    make_embedded_server, tmp_path, variable, config, state
):
    (tmp_path / "reeve.yaml").write_text(config)
    server = make_embedded_server("--config", tmp_path / "reeve.yaml", env={"REEVE_SAFE": variable})
    assert [node["state"] for node in server.items("/v1/admin/nodes")] == [state]
    refused = server.cli("serve", env={"REEVE_SAFE": "perhaps"}, check=False)
    assert (refused.returncode, "true or false" in refused.stderr) == (2, True)
