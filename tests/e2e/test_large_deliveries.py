"""Large bodies are read and stored before their decisions, within a share of the memory."""

import base64
import gzip
import hashlib
import hmac
import json
import random
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from people import add_workspace
from support import LOCAL_FLAGS, at_once, eventually, expect, problem
from support.caps import MEGABYTE, capped
from support.metrics import scrape, total
from support.steps import output_of, write_step
from triggers import DONE, JSON, WAIT_FOR_GO, Hook

SIGNING = "what the sender signs with"
PASSWORD = "correct-horse-9-battery"


@pytest.fixture
def server(capped_server):
    return capped_server


def noise(size):
    """Text that does not compress."""
    return base64.b32encode(random.Random(size).randbytes(size * 5 // 8)).decode()


def count(server, metric):
    return total(scrape(server), metric)


def new_id():
    return {"X-Event-Id": uuid.uuid4().hex}


def from_github(body, secret=SIGNING):
    signature = hmac.digest(secret.encode(), body, hashlib.sha256).hex()
    return {**JSON, "X-GitHub-Event": "push", "X-Hub-Signature-256": f"sha256={signature}"}


def for_each(action, items):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(action, items))


@pytest.mark.parametrize("hidden", [{}, {"password": PASSWORD}], ids=["plain", "sealed"])
def test_no_decision_of_the_automation_works_on_a_large_body(server, hidden):
    beside = {
        "run_title": "Order {{ stimulus.order }}",
        "concurrency": {"limit": 1, "key": "{{ stimulus.order }}"},
        # A step that reads only the trigger needs no body, unless that is sealed with it.
        "steps": [{"id": "when", "set": "now" if hidden else "{{ trigger.time }}"}, *WAIT_FOR_GO],
    }
    hook = Hook(server, beside=beside, filter="order > 0")
    body = {"order": 1, "data": noise(3 * MEGABYTE), **hidden}

    first = hook.send(body, {"X-Event-Id": "a"})
    assert hook.outcome(body, {"X-Event-Id": "a"}) == "duplicate"
    assert hook.outcome({**body, "order": 0}) == "filtered"
    zipped = gzip.compress(json.dumps({**body, "order": 2, "data": "x" * MEGABYTE}).encode())
    other_group = hook.send(zipped, {**JSON, "Content-Encoding": "gzip"})
    small = hook.send({"order": 1})
    by_hand = server.start_run("hook", body)

    server.wait_for(first["run_id"], "waiting")
    server.wait_for(other_group["run_id"], "waiting")
    assert count(server, "heavy_decisions_total") == 0
    assert count(server, "committed_bytes_total") < 100_000
    assert small["reason"] == "queued a run" and by_hand["status"] == "queued"
    for run in (server.get_run(first["run_id"]), by_hand):
        assert run["title"] == "Order 1"
        intact = run["stimulus"] == {**body, **dict.fromkeys(hidden, "********")}
        assert intact


def test_secrets_in_a_large_body_are_sealed_and_reach_the_steps(server, receiver):
    server.save_secret("PIN", "7291046")
    used = {"pin": "{{ secrets.PIN }}", "note": "{{ stimulus.note }}"}
    steps = [
        write_step("post", receiver.url, {**used, "password": "{{ stimulus.password }}"}),
        {"id": "quote", "set": "{{ stimulus.aside }}"},
    ]
    hook = Hook(server, beside={"steps": steps, "run_title": "{{ stimulus.note }}"})
    body = {"note": "pin 7291046", "password": PASSWORD, "aside": f"use {PASSWORD}"}

    run = server.finished(hook.run({**body, "data": noise(MEGABYTE)}))
    hook.edit({"steps": steps}, filter='password == "another"')
    filtered = hook.send({**body, "data": noise(MEGABYTE + 8)})

    assert receiver.calls()[0].json == {
        "pin": "7291046",
        "note": "pin 7291046",
        "password": PASSWORD,
    }
    assert (run["title"], output_of(run)) == ("pin ********", "use ********")
    assert "hidden value of `password`" in filtered["reason"]
    assert server.files_holding(PASSWORD) == server.files_holding("7291046") == []


def test_a_large_body_follows_the_version_that_its_run_gets(server):
    def save(number):
        fields = {"run_title": f"version {number}", "steps": DONE}
        server.save("hook", stimulus={"type": "webhook"}, **fields)
        server.save("form", inputs={f"v{number}": {"type": "string", "default": "set"}}, **fields)

    def keep_saving():
        number = 1
        while not done.is_set():
            number += 1
            save(number)

    def start_both():
        runs = [hook.run(body, new_id()), server.start_run("form", body)]
        assert [run["title"] for run in runs] == [f"version {run['version']}" for run in runs]
        assert set(runs[1]["stimulus"]) == {*body, f"v{runs[1]['version']}"}
        assert {run["stimulus"]["password"] for run in runs} == {"********"}
        return count(server, "heavy_decisions_total") >= 4

    hook = Hook(server, beside={"run_title": "version 1"})
    save(1)
    body, done = {"data": noise(4 * MEGABYTE), "password": PASSWORD}, threading.Event()
    with ThreadPoolExecutor(1) as pool:
        saver = pool.submit(keep_saving)
        try:
            eventually(start_both, what="saves that overtake a body")
        finally:
            done.set()
        saver.result()
    assert server.files_holding(PASSWORD) == []


def test_a_large_body_that_does_not_fit_the_inputs_is_refused(server):
    server.save("form", inputs={"who": {"type": "string", "required": True}}, steps=DONE)
    for headers in ({}, {"Idempotency-Key": "k"}):
        reply = server.post("/v1/automations/form/runs", {"data": noise(MEGABYTE)}, headers=headers)
        assert [error["path"] for error in expect(reply, 422)["errors"]] == ["who"]
    assert server.runs() == []


def test_a_large_event_reaches_its_run_or_is_refused(server):
    size = {"id": "size", "set": "{{ steps.hold.output.data | length }}"}
    run = server.run_steps([*WAIT_FOR_GO, size])
    path = f"/v1/runs/{run['id']}/events/go"
    problem(server.post(path, data=b"[" + b"1," * MEGABYTE, headers=JSON), 400)
    expect(server.post(path, {"data": "x" * MEGABYTE}), 202)
    assert output_of(server.finished(run)) == MEGABYTE


def test_an_event_for_500_listeners_is_stored_once_and_logged_by_each(server, receiver):
    connector = {"type": "github", "base_url": receiver.url, "token": "t"}
    url = server.save("github", "connectors", **connector, signing_secret=SIGNING)["events_url"]
    server.save_secret("PIN", "7291046")

    def listen(number):
        stimulus = {"type": "event", "connector": "github", "filter": f"wanted == {number}"}
        uses_pin = [write_step("post", receiver.url, {"pin": "{{ secrets.PIN }}"})]
        echo = [{"id": "echo", "set": "{{ stimulus.password | length }}"}]
        for version in range(1 + (number < 20) * number):
            steps = uses_pin if number % 100 == 99 else echo
            server.save(f"l{number}", stimulus=stimulus, steps=steps, title=f"Edit {version}")

    def send(size, secret=SIGNING, **fields):
        # Two parts, of which one is too small to be a blob by itself.
        parts = {"most": noise(size * 4 // 5), "rest": noise(size // 5)}
        body = json.dumps({"wanted": -1, **parts, **fields}).encode()
        return server.post(url, key=None, data=body, headers=from_github(body, secret))

    for_each(listen, range(500))
    disk, rows = server.disk_use(), count(server, "committed_bytes_total")

    problem(send(20 * MEGABYTE, secret="another"), 401)
    expect(send(MEGABYTE), 200)
    expect(send(250_000), 200)
    expect(send(MEGABYTE, password=PASSWORD, note="pin 7291046", wanted=7), 200)

    assert count(server, "committed_bytes_total") - rows < 2 * MEGABYTE
    assert server.disk_use() - disk < 18 * MEGABYTE
    logs = for_each(lambda number: server.deliveries(f"l{number}"), range(500))
    for number, log in enumerate(logs):
        last = "started" if number == 7 else "filtered"
        assert [entry["outcome"] for entry in log] == [last, *["filtered"] * 2, "bad_signature"]
    assert output_of(server.finished(logs[7][0]["run_id"])) == len(PASSWORD)
    for number, note in [(98, "pin 7291046"), (99, "pin ********"), (100, "pin 7291046")]:
        payload = server.read(f"/v1/deliveries/{logs[number][0]['id']}")["payload"]
        assert (payload["note"], payload["password"]) == (note, "********")
    assert server.files_holding(PASSWORD) == []


def test_one_senders_25_mb_bodies_wait_their_turn_and_let_another_workspace_by(server):
    flooded, other = Hook(server), Hook(add_workspace(server))
    body, ended = json.dumps({"data": noise(25 * MEGABYTE)}).encode(), []
    # In a cluster they all go to one node.
    node = getattr(server, "nodes", [server])[0]

    def send(hook):
        headers = {**JSON, **new_id()}
        expect(node.deliver(hook.token, data=body, headers=headers, timeout=100), 202)
        ended.append(hook)

    with ThreadPoolExecutor(1) as pool:
        flood = pool.submit(at_once, 12, lambda _: send(flooded))
        eventually(lambda: ended)
        send(other)
        flood.result()
    assert ended.index(other) < 8
    assert flooded.outcomes() + other.outcomes() == ["started"] * 13


def test_under_the_least_memory_limit_a_large_body_gets_a_result_or_a_refusal(make_server):
    server = make_server(*LOCAL_FLAGS, "--memory-limit", "256MB")
    with capped(server, memory=256 * MEGABYTE):
        hook = Hook(server)
        assert hook.outcome({"data": noise(25 * MEGABYTE)}) == "started"
        refused = hook.post(b"[" + b"0," * 12 * MEGABYTE + b"0]", JSON)
        assert "--memory-limit" in problem(refused, 413)["detail"]
        assert hook.outcome({"small": True}) == "started"
        assert hook.outcomes() == ["started", "bad_body", "started"]


def test_a_large_body_that_would_start_a_run_does_so_after_a_burst(make_server, receiver):
    """Its masked and its true value together nearly fill a run's share of the memory."""
    server = make_server(*LOCAL_FLAGS, "--memory-limit", "256MB")
    send = write_step("send", receiver.url, {"id": "{{ stimulus.id }}"})
    rules = {"debounce": {"for": "2s"}, "concurrency": {"limit": 1, "key": "{{ stimulus.id }}"}}
    hook = Hook(server, beside={"steps": [send], **rules})
    body = {"id": 1, "password": PASSWORD, "rows": [{"a": 1, "b": "x"}] * 220_000}

    assert hook.outcome(body) == "debounced"

    eventually(lambda: [run["status"] for run in hook.runs()] == ["succeeded"])
    expect(server.post(f"/v1/deliveries/{hook.newest()['id']}/replay?outputs=preview"), 200, 202)
    eventually(lambda: [call.json for call in receiver.calls()] == [{"id": 1}] * 2)


def test_a_burst_that_no_longer_fits_in_memory_gets_a_failed_run(make_embedded_server):
    server = make_embedded_server(*LOCAL_FLAGS, "--memory-limit", "1GB")
    hook = Hook(server, beside={"debounce": {"for": "5s"}})
    assert hook.outcome({"rows": [[0]] * 2_000_000}) == "debounced"

    server.kill()
    server.flags = [*LOCAL_FLAGS, "--memory-limit", "256MB"]
    server.start()

    (run,) = eventually(hook.runs)
    assert (run["status"], run["error"]["cause"]) == ("failed", "resource_limit")
    assert hook.newest()["run_id"] == run["id"]


def test_an_event_that_a_filter_cannot_test_is_kept_for_a_replay(server, receiver):
    github = {"type": "github", "base_url": receiver.url, "token": "t", "signing_secret": SIGNING}
    url = server.save("github", "connectors", **github)["events_url"]
    costly = 'memo matches "(?i)(refund|wire)[a-z0-9 ]{0,900}urgent[a-z0-9 ]{0,900}now" or n == 1'
    stimulus = {"type": "event", "connector": "github", "filter": costly}
    server.save("listen", stimulus=stimulus, steps=[{"id": "n", "set": "{{ stimulus.n }}"}])
    body = json.dumps({"memo": "x" * 20_000_000, "n": 1}).encode()

    expect(server.post(url, key=None, data=body, headers=from_github(body)), 200)

    (delivery,) = server.deliveries("listen")
    assert delivery["outcome"] == "filtered"
    assert "more work than the limit" in delivery["reason"]
    replay = f"/v1/deliveries/{delivery['id']}/replay?outputs=preview&wait=30s"
    assert output_of(expect(server.post(replay), 200)) == 1
