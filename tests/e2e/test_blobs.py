"""Large values are stored once, last while a row names them, and then go."""

import contextlib
import itertools
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from archives import BLOB_PIECE, back_up, key_of, read_archive
from blobs import (
    KILOBYTE,
    check_finishes_with,
    digest_of,
    finish,
    large,
    save_holder,
    spoil_blob,
    start_holding,
    stored_blobs,
    wait_for_blobs,
)
from commands import as_json
from support import LOCAL_FLAGS, Reply, eventually, expect
from support.steps import gate, output_of, read_step, write_step


def gauges(server):
    lines = server.get("/metrics").text.splitlines()
    values = dict(line.split() for line in lines if line.startswith("reeve_blob"))
    return int(values["reeve_blobs"]), int(values["reeve_blob_bytes"])


def test_a_blob_goes_with_the_last_row_that_names_it(capped_server):
    server = capped_server
    shared, own, expiring, replaced, latest = map(large, range(5))
    for name in ("holder", "other"):
        save_holder(server, name)
    kept = start_holding(server, shared)
    for text in (shared, own):
        start_holding(server, text, "other")
    save_holder(server, "brief", retention="1s")
    brief = start_holding(server, expiring, "brief")
    save_holder(server, "burst", stimulus={"type": "webhook"}, debounce={"for": "1h"})
    token = server.webhook("burst")["token"]
    expect(server.deliver(token, {"text": replaced}), 202)
    assert stored_blobs(server) == set(map(digest_of, (shared, own, expiring, replaced)))

    expect(server.deliver(token, {"text": latest}), 202)
    expect(server.delete("/v1/automations/other"), 204)
    server.approve(server.pending(brief))
    # The log keeps the body of a delivery that started no run, so that it can be replayed.
    wait_for_blobs(server, shared, replaced, latest)
    expect(server.delete("/v1/automations/burst"), 204)
    wait_for_blobs(server, shared)
    check_finishes_with(server, kept, shared)
    eventually(lambda: gauges(server) == (1, len(shared) + 2), what="the metrics")


def test_no_acknowledged_value_is_lost_to_kills_and_none_stays(capped_server):
    server = capped_server
    # Each text is also given to automations that are deleted, so the sweep has it in doubt.
    texts = [large(seed, 1024 * KILOBYTE) for seed in range(3)]
    save_holder(server)
    acknowledged, numbers, done = {}, itertools.count(), threading.Event()

    def send(name):
        number = next(numbers)
        text = texts[number % 3] if number % 2 else large(100 + number)
        reply = server.post(f"/v1/automations/{name}/runs", {"text": text})
        if reply.status_code == 202 and name == "holder":
            acknowledged[reply.json()["id"]] = text

    def churn():
        server.put("/v1/automations/brief", {"name": "brief", "steps": [gate()]})
        send("brief")
        server.delete("/v1/automations/brief")

    def repeat(action):
        while not done.wait(0.1):
            with contextlib.suppress(requests.RequestException):
                action()

    dice = random.Random(16)
    with ThreadPoolExecutor(2) as pool:
        loads = [pool.submit(repeat, action) for action in (churn, lambda: send("holder"))]
        try:
            # One life is long enough for the sweep to remove blobs in it.
            for seconds in (0.3, 4.5, 0.3):
                count = len(acknowledged)
                eventually(lambda count=count: len(acknowledged) > count)
                time.sleep(seconds + dice.random() / 5)
                server.restart()
        finally:
            done.set()
    for load in loads:
        load.result()

    assert as_json(server, "verify", back_up(server), env=key_of(server))["problems"] == []
    for run, text in acknowledged.items():
        check_finishes_with(server, run, text)
    expect(server.delete("/v1/automations/brief"), 204, 404)
    expect(server.delete("/v1/automations/holder"), 204)
    # This kill takes away the hints, so the sweep has to find the blobs by itself.
    wait_for_blobs(server.restart())


def test_what_a_crash_left_half_written_or_unnamed_goes(make_embedded_server):
    server = make_embedded_server(*LOCAL_FLAGS)
    save_holder(server)
    start_holding(server, named := large(1))
    server.kill()
    folder, name = server.data / "store" / "blobs", digest_of(unnamed := large(2))
    (folder / name[:2]).mkdir(exist_ok=True)
    (folder / name[:2] / name).write_text(json.dumps(unnamed))
    (folder / "drafts" / "7").write_text(unnamed[:100])
    wait_for_blobs(server.start(), named)


def test_a_value_that_the_disk_cannot_take_is_refused_and_leaves_nothing(make_embedded_server):
    server = make_embedded_server(*LOCAL_FLAGS, start=False).start_on_small_disk(1024 * KILOBYTE)
    save_holder(server)
    reply = server.post("/v1/automations/holder/runs", {"text": large(1, 2048 * KILOBYTE)})
    assert "disk" in expect(reply, 503)["detail"]
    assert stored_blobs(server) == set()
    check_finishes_with(server, start_holding(server, large(2)), large(2))


@pytest.mark.parametrize("problem", ["missing", "damaged"])
def test_a_spoiled_blob_fails_only_its_run(server, problem):
    save_holder(server)
    spoiled, unwanted, sound = (start_holding(server, large(seed)) for seed in (1, 1, 2))
    spoil_blob(server, large(1), lose=problem == "missing")
    server.restart()
    server.approve(server.pending(spoiled))
    (failed,) = eventually(lambda: server.runs(status="failed"))
    assert f"{digest_of(large(1))} is {problem}" in failed["error"]["message"]
    with pytest.raises(requests.RequestException):
        server.get(f"/v1/runs/{spoiled}").raise_for_status()
    # The reply would show the run's payload, so it fails, but the run still ends.
    with contextlib.suppress(requests.RequestException):
        server.cancel(unwanted)
    eventually(lambda: [run["id"] for run in server.runs(status="awaiting_approval")] == [sound])
    check_finishes_with(server, sound, large(2))


def test_no_secret_reaches_a_blob_in_the_clear(server, receiver):
    secret, token, private = "correct-horse-battery-staple", "fetched-token-0123456789", large(9)
    server.save_secret("TOKEN", secret)
    login = receiver.on("/login", Reply(body={"text": large(1) + secret, "access_token": token}))
    echo = {"id": "echo", "set": "{{ item }}"}
    steps = [
        read_step("login", login),
        {"id": "copy", "set": "{{ steps.login.output.body }}"},
        read_step("private", receiver.on("/private", Reply(body=[private])), sensitive=True),
        {"id": "loop", "each": {"items": ["{{ stimulus.text }}"] * 2, "steps": [echo]}},
        gate(),
        write_step("send", receiver.url + "/sent", {"all": "{{ steps.loop.output }}"}),
    ]
    server.save("job", stimulus={"type": "webhook"}, steps=steps)
    expect(server.deliver(server.webhook("job")["token"], {"text": large(2) + secret}), 202)
    (run,) = server.runs("job")
    output_of(finish(server, run))
    assert receiver.calls("/sent")[0].json == {"all": [large(2) + secret] * 2}

    backup = back_up(server)
    blobs = b"".join(entry[1] for entry in read_archive(backup) if entry[0] == BLOB_PIECE)
    for text in (secret, token, private[:40]):
        assert text.encode() not in blobs
        assert server.files_holding(text) == []
    assert large(1).encode() in blobs and server.files_holding(large(2)[:40])
    report = as_json(server, "verify", backup, env=key_of(server))
    assert report["sound"] and report["blobs"] == len(stored_blobs(server))


def test_deciding_an_approval_under_a_key_keeps_no_copy_of_its_action(server, receiver):
    send = {**write_step("send", receiver.url, "{{ stimulus }}"), "approval": True}
    server.save("job", steps=[send])
    run = server.start_run("job", {"text": large("a")})
    path = f"/v1/approvals/{server.pending(run)['id']}/approve"

    def approve():
        return server.post(path, {}, headers={"Idempotency-Key": "once"})

    first = expect(approve(), 200)
    assert expect(approve(), 200) == first
    expect(server.delete("/v1/automations/job"), 204)

    wait_for_blobs(server)
    expect(approve(), 404)
    assert back_up(server).stat().st_size < 20 * KILOBYTE
