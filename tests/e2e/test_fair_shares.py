"""Whoever fills a pool of the node waits alone, and loses nothing by waiting."""

import contextlib
import socket
import time
from urllib.parse import urlsplit

import pytest

from people import add_workspace
from support import LOCAL_FLAGS, eventually, expect, problem, step_of
from support.crowd import CrowdedService, allow_many_sockets
from support.steps import failure_of, gate, output_of, read_step, write_step
from triggers import Hook
from visitors import Visitor, save_page

SMALL_NODE = (*LOCAL_FLAGS, "--memory-limit", "256MB")
# What one automation gets: seven eighths of seven eighths of each pool.
CALLS_TO_ORIGIN = 1568
CALLS_ON_SMALL_NODE = 784
HELD_ON_SMALL_NODE = 1176
COMMANDS = 16


@pytest.fixture
def service():
    with contextlib.closing(CrowdedService()) as crowded:
        yield crowded


def each(step_id, count, step, **beside):
    loop = {"items": list(range(count)), "concurrency": min(count, 100), "steps": [step]}
    return {"id": step_id, "each": loop, **beside}


def shell(command, **beside):
    return {"id": "command", "shell": {"run": command}, **beside}


def fill_sandboxes(server):
    """Gives the run whose commands hold all the sandboxes that the automation `busy` may use."""
    steps = [{**each("all", COMMANDS, shell("sleep 600")), "if": "stimulus.fill == true"}]
    server.save("busy", steps=[*steps, {**shell("echo ran", timeout="2s"), "id": "last"}])
    run = server.start_run("busy", {"fill": True})
    eventually(lambda: len(server.transcript(run, "call")) == COMMANDS)
    return run


def start_waiting_run(server):
    run = server.start_run("busy", {})
    eventually(lambda: server.transcript(run, "waiting"))
    return run


def test_22000_hung_calls_leave_room_for_others_at_the_same_origin(capped_server, service):
    server, neighbour = capped_server, add_workspace(capped_server)
    hang = read_step("get", f"{service.url}/held", timeout="10m")
    server.save("hung", steps=[each("outer", 10, each("inner", 100, hang))])
    runs = [server.start_run("hung") for _ in range(22)]
    eventually(lambda: service.received["/held"] >= CALLS_TO_ORIGIN, timeout=60)

    for caller in (neighbour, server):
        tiny = caller.run_steps([read_step("get", f"{service.url}/quick")])
        assert output_of(tiny)["body"] == {}
        assert not caller.transcript(tiny, "waiting")
    assert service.received["/held"] == CALLS_TO_ORIGIN

    expect(server.cancel(runs[-1]), 200, 202)
    server.wait_for(runs[-1], "cancelled")


def test_writes_past_the_share_are_each_sent_once_in_their_turn(make_server, service):
    server = make_server(*SMALL_NODE)
    send = write_step("send", f"{service.url}/held", retry={"attempts": 1}, timeout="10m")
    server.save("many", steps=[each("all", 50, send)], output="done")
    runs = [server.start_run("many") for _ in range(18)]
    eventually(lambda: service.received["/held"] == CALLS_ON_SMALL_NODE)
    eventually(lambda: server.transcript(runs[-1], "waiting"))

    service.release()

    assert [output_of(server.finished(run)) for run in runs] == ["done"] * 18
    assert service.received["/held"] == 900


def test_sleeping_commands_leave_sandboxes_for_others_and_waiting_is_free(capped_server):
    server, neighbour = capped_server, add_workspace(capped_server)
    filler = fill_sandboxes(server)
    waiting = start_waiting_run(server)
    timeout_is_past = time.monotonic() + 2.2

    for caller in (neighbour, server):
        assert output_of(caller.run_steps([shell("echo hello")]))["stdout"] == "hello\n"
    time.sleep(max(0, timeout_is_past - time.monotonic()))
    assert server.get_run(waiting)["status"] == "running"
    server.cancel(filler)

    ended = server.finished(waiting)
    assert output_of(ended)["stdout"] == "ran\n"
    assert step_of(ended, "last")["attempts"] == 1


def test_a_command_that_waits_is_not_in_doubt_after_a_crash(capped_server):
    server = capped_server
    filler = fill_sandboxes(server)
    waiting = start_waiting_run(server)

    server.kill()
    server.start()
    server.cancel(filler)

    ended = server.finished(waiting)
    assert output_of(ended)["stdout"] == "ran\n"
    assert step_of(ended, "last")["attempts"] == 1


def test_the_wall_clock_ends_a_run_that_waits_for_its_turn(capped_server):
    server = capped_server
    fill_sandboxes(server)
    server.save("busy", steps=[shell("true")], budget={"wall_clock": "1s"})

    ended = server.finished(start_waiting_run(server))

    failure_of(ended, "wall_clock_cap")
    assert not server.transcript(ended, "call")


def open_stream(server, streams, run):
    address = urlsplit(server.url)
    line = streams.enter_context(socket.create_connection((address.hostname, address.port)))
    line.sendall(
        f"GET /v1/runs/{run['id']}/stream HTTP/1.1\r\nHost: {address.netloc}\r\n"
        f"Authorization: Bearer {server.key}\r\n\r\n".encode()
    )
    return int(line.recv(12).split()[1])


def fill_with_streams(server, streams, run):
    assert {open_stream(server, streams, run) for _ in range(HELD_ON_SMALL_NODE)} == {200}


@pytest.mark.embedded_store("each node counts the requests that it holds")
@pytest.mark.parametrize("kind", ["webhook", "form"])
def test_a_caller_who_cannot_be_held_for_the_reply_starts_no_run(make_server, kind):
    allow_many_sockets()
    server = make_server(*SMALL_NODE)
    steps = [
        {**gate(), "if": "stimulus.name == 'wait'"},
        {"id": "reply", "respond": {"body": "hi"}},
    ]
    if kind == "webhook":
        hook = Hook(server, "busy", {"steps": steps})
    else:
        save_page(server, "form", "busy", steps, inputs={"name": {"type": "string"}})

    def send():
        if kind == "webhook":
            return hook.post({"name": "Ann"})
        return Visitor(server, "busy").send({"name": "Ann"}).response

    watched = server.start_run("busy", {"name": "wait"})
    with contextlib.ExitStack() as streams:
        fill_with_streams(server, streams, watched)
        assert send().status_code == 429
        assert len(server.runs("busy")) == 1

    eventually(lambda: send().text == "hi")
    assert len(server.runs("busy")) == 2


@pytest.mark.embedded_store("each node counts the requests that it holds")
def test_one_automations_streams_leave_room_for_others(make_server):
    allow_many_sockets()
    server = make_server(*SMALL_NODE)
    watched, other = (server.run_steps([gate()], name=name) for name in ("watched", "other"))

    with contextlib.ExitStack() as streams:
        fill_with_streams(server, streams, watched)
        assert "share" in str(problem(server.get(f"/v1/runs/{watched['id']}/stream"), 429))
        assert open_stream(server, streams, other) == 200
        # A request that starts a run must name it, so it only waits no longer.
        expect(server.post("/v1/automations/watched/runs?wait=10s"), 202)

    def has_room():
        with contextlib.closing(server.get(f"/v1/runs/{watched['id']}/stream", stream=True)) as got:
            return got.status_code == 200

    eventually(has_room)
