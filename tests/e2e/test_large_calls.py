"""The bytes of calls in flight stay within their share of memory, however many calls there are."""

import contextlib
import json
import random
import socket
import threading

import pytest

from controls import act, save_shop
from support import LOCAL_FLAGS, Reply, eventually, hold, step_of
from support.caps import MEGABYTE, capped
from support.crowd import CrowdedService
from support.mcp import HttpServer, connect, events, result, tool_step
from support.steps import QUICK_RETRY, output_of, read_step

# Any test's calls together hold more than this.
LIMIT = 400 * MEGABYTE
TEXT = "0123456789abcde " * (5 * MEGABYTE // 16)


@pytest.fixture
def small_server(make_server):
    with capped(make_server(*LOCAL_FLAGS, "--memory-limit", "400MB"), LIMIT) as server:
        yield server


def hundred(*steps):
    return {"id": "all", "each": {"items": list(range(100)), "concurrency": 100, "steps": steps}}


def together(reply):
    """Answers once all hundred calls have come, so that all replies are in flight at once."""
    arrived = threading.Barrier(100)

    def answer(request):
        arrived.wait(60)
        return reply(request)

    return answer


def length_of(path):
    return {"id": "length", "set": f"{{{{ {path} | length }}}}"}


def outcome_of(server, run):
    eventually(lambda: server.runs()[0]["status"] != "running", timeout=110)
    return output_of(server.get_run(run))


def test_a_hundred_large_downloads_at_once_succeed(small_server, receiver):
    body = TEXT.encode()
    url = receiver.on("/large", together(lambda _: Reply(body=body)))
    steps = [hundred(read_step("get", url), length_of("steps.get.output.body"))]
    small_server.save("downloads", steps=steps)

    assert outcome_of(small_server, small_server.start_run("downloads")) == [len(TEXT)] * 100
    assert len(receiver.calls()) == 100


def test_a_hundred_large_results_of_a_tool_at_once_succeed(small_server, receiver):
    value = {"content": [{"type": "text", "text": "TEXT"}]}

    def answer(request):
        message = json.dumps(result(request, value).body).replace("TEXT", TEXT)
        if request.json["id"] % 2:
            return events(f"data: {message}\n\n")
        return Reply(body=message, headers={"Content-Type": "application/json"})

    remote = HttpServer(receiver)
    remote.faults = [together(answer)] * 100
    connect(small_server, url=remote.url)
    small_server.save("tools", steps=[hundred(tool_step("echo"), length_of("steps.call.output"))])

    assert outcome_of(small_server, small_server.start_run("tools")) == [len(TEXT)] * 100


def test_large_uploads_to_a_slow_service_take_turns(small_server):
    server = small_server
    with contextlib.closing(CrowdedService()) as service:
        post = {"method": "POST", "url": f"{service.url}/held", "body": "{{ stimulus.text }}"}
        server.save("uploads", steps=[hundred({"id": "send", "http": post})], output="done")
        run = server.start_run("uploads", {"text": TEXT})
        eventually(lambda: service.received["/held"] == 3 and server.transcript(run, "waiting"))
        output_of(server.run_steps([read_step("get", f"{service.url}/quick")]))
        assert service.received["/held"] == 3

        service.release()

        eventually(lambda: service.received["/held"] == 100, timeout=110)
        assert output_of(server.finished(run)) == "done"
        assert service.body_bytes == 100 * len(TEXT)


def test_a_cancel_leaves_the_replies_that_have_come_unread(small_server, receiver):
    # No automaton of a useful size matches this, so replies come far faster than they are read.
    rows = {
        "name": "rows",
        "method": "GET",
        "path": "/rows",
        "fail_if": 'text matches "a[ab]{40}c"',
    }
    body = json.dumps({"text": "".join(random.Random(1).choices("ab", k=1_200_000))}).encode()
    last = hold()
    receiver.on(
        "/rows", *[Reply(body=body, headers={"Content-Type": "application/json"})] * 99, last
    )
    save_shop(small_server, receiver, rows)
    small_server.save("downloads", steps=[hundred(act("rows"))])
    run = small_server.start_run("downloads")
    receiver.wait_for(100)
    eventually(lambda: len(small_server.transcript(run, "result")) >= 2)

    small_server.cancel(run)

    eventually(lambda: small_server.runs()[0]["status"] == "cancelled")
    errors = [entry.get("error") or "" for entry in small_server.transcript(run, "result")]
    assert any("before the reply was read" in error for error in errors)


def test_a_large_reply_that_ends_early_is_asked_for_again(server):
    rows = [{"n": n} for n in range(100_000)]
    whole = json.dumps(rows).encode()

    def serve(listener):
        for body in (whole[:-1000], whole):
            line, _ = listener.accept()
            with line:
                line.recv(65536)
                line.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n" + body)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/rows"
        run = server.run_steps([read_step("get", url, retry=QUICK_RETRY)])

    assert output_of(run)["body"] == rows
    assert step_of(run, "get")["attempts"] == 2
