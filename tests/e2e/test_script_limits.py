"""A script that runs wild, or loses its worker, costs one step and holds up nobody else."""

import contextlib
import os
import signal
from pathlib import Path

from flows import code, post, value
from support import eventually, expect, step_of
from support.steps import failure_of, output_of

ENDLESS = code("spin", "for (;;);", timeout="60s")


def workers_of(server):
    """The state of each script worker that descends from this server, by its process id."""
    parents, workers = {}, {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # It has just ended.
            state, parent = (folder / "stat").read_text().rpartition(")")[2].split()[:2]
            parents[int(folder.name)] = int(parent)
            if b"--script-worker" in (folder / "cmdline").read_bytes():
                workers[int(folder.name)] = state

    def is_ours(pid):
        return pid in server.pids or (pid in parents and is_ours(parents[pid]))

    return {pid: state for pid, state in workers.items() if is_ours(pid)}


def busy_workers(server):
    return [pid for pid, state in workers_of(server).items() if state == "R"]


def send_signal(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def assert_scripts_work(server):
    assert output_of(server.run_steps([code("sum", "return 6 * 7")], name="other")) == 42


def test_each_wild_script_fails_its_own_step(server):
    brief, ample = {"timeout": "50ms"}, {"timeout": "30s"}
    wild = [
        (code("loop", "for (;;) try { for (;;); } catch {}", **brief), "CPU"),
        (code("pattern", "return /(a+)+$/.test('a'.repeat(64) + '!')", **brief), "CPU"),
        (code("buffer", "return new ArrayBuffer(1e9).byteLength", **ample), "memory"),
        (code("recursion", "const down = n => down(n + 1) + 1; return down(0)", **ample), "stack"),
    ]

    for step, cause in wild:
        run = server.finished(server.run_steps([step, value("later", 1)]))
        assert cause in failure_of(run, "resource_limit", step["id"])
        assert_scripts_work(server)


def test_others_go_on_while_scripts_spin_and_a_cancel_stops_them(server):
    server.save("job", steps=[ENDLESS])
    runs = [server.start_run("job") for _ in range(4)]
    eventually(lambda: busy_workers(server), what="a busy worker")

    assert_scripts_work(server)
    assert output_of(server.run_steps([value("plain", 1)], name="plain")) == 1

    assert [server.get_run(run)["status"] for run in runs] == ["running"] * 4
    for run in runs:
        expect(server.cancel(run), 200, 202)
        assert step_of(server.wait_for(run, "cancelled"), "spin")["status"] == "cancelled"
    # Left alone, they would spin for longer than this waits.
    eventually(lambda: not busy_workers(server), what="idle workers")


def test_a_runs_clock_stops_a_script(server):
    server.save("job", steps=[ENDLESS], budget={"wall_clock": "300ms"})

    failure_of(server.finished(server.start_run("job")), "wall_clock_cap", "spin")

    eventually(lambda: not busy_workers(server), what="idle workers")


def test_a_script_is_run_again_if_its_worker_or_its_server_is_killed(server, receiver):
    server.save("job", steps=[post(receiver, "before"), code("sum", "return stimulus.n * 2")])

    def start_on_stopped_workers(n):
        """A stopped worker takes the job and never answers."""
        output_of(server.run("job", {"n": 0}))
        stopped = list(workers_of(server))
        assert stopped
        send_signal(stopped, signal.SIGSTOP)
        run = server.start_run("job", {"n": n})
        eventually(lambda: len(server.get_run(run)["steps"]) == 2, what="the script")
        return run, stopped

    run, workers = start_on_stopped_workers(2)
    send_signal(workers, signal.SIGKILL)
    assert output_of(server.finished(run)) == 4

    run, _ = start_on_stopped_workers(3)
    server.restart()
    assert output_of(server.finished(run)) == 6
    assert len(receiver.calls()) == 4


def test_a_script_whose_workers_keep_dying_fails(server):
    server.save("job", steps=[ENDLESS])
    run = server.start_run("job")

    def has_ended_after_a_kill():
        send_signal(busy_workers(server), signal.SIGKILL)
        return server.get_run(run)["status"] != "running"

    eventually(has_ended_after_a_kill, what="the run to end")

    assert "worker" in failure_of(server.get_run(run), "resource_limit", "spin")
    assert_scripts_work(server)
