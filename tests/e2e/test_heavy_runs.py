"""A run that needs much memory or work slows down or fails alone, and can always be stopped."""

import json
import time

import pytest

from support import Reply, drop, expect, step_of
from support.caps import MEGABYTE
from support.steps import failure_of, output_of, read_step

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def server(capped_server):
    capped_server.save("tiny", steps=[{"id": "ok", "set": True}])
    return capped_server


def rows_of(megabytes):
    def row(n):
        return {"id": n, "name": f"Customer {n}", "email": f"c{n}@example.com", "total": "19.90"}

    return [row(n) for n in range(megabytes * MEGABYTE // 80)]


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


def start(server, name, stimulus=None):
    path = f"/v1/automations/{name}/runs?outputs=preview"
    return expect(server.post(path, data=compact(stimulus or {}), headers=JSON), 202)


def ended(server, run):
    """The run with its outputs cut, once it has ended. Tiny runs go through all the while."""
    while True:
        assert server.run("tiny")["status"] == "succeeded"
        now = expect(server.get(f"/v1/runs/{run['id']}?outputs=preview&wait=1s"), 200, 202)
        if now["ended_at"]:
            return now


def test_steps_that_multiply_a_list_fail_alone(server):
    def times_ten(level):
        return {"id": f"x{level}", "set": [f"{{{{ steps.x{level - 1}.output }}}}"] * 10}

    steps = [{"id": "x0", "set": [{"a": []}] * 2}, *map(times_ten, range(1, 7))]
    steps += [{"id": f"y{n}", "set": [n, "{{ steps.x6.output }}"]} for n in range(100)]
    server.save("grow", steps=steps)

    runs = [start(server, "grow") for _ in range(3)]
    server.restart()

    for run in runs:
        assert "--memory-limit" in failure_of(ended(server, run), cause="resource_limit")


def test_a_step_over_the_limit_may_be_passed_over(server, receiver):
    dense = receiver.on(
        "/dense", Reply(body=b"[" + b"[0]," * (6 * MEGABYTE) + b"[0]]", headers=JSON)
    )
    steps = [
        {**read_step("fetch", dense), "on_error": "continue"},
        {"id": "say", "set": "{{ steps.fetch.status }}"},
    ]

    run = server.run_steps(steps)

    assert output_of(run) == "failed"
    assert "memory" in step_of(run, "fetch")["error"]
    assert len(receiver.calls("/dense")) == 1


def test_a_write_whose_reply_is_over_the_limit_is_in_doubt(server, receiver):
    dense = receiver.on(
        "/dense", Reply(body=b"[" + b"[0]," * (6 * MEGABYTE) + b"[0]]", headers=JSON)
    )

    run = server.run_steps([{"id": "send", "http": {"method": "POST", "url": dense}}])

    failure_of(run, cause="resource_limit", step="send")
    assert step_of(run, "send")["outcome_unknown"]
    assert server.pending(expect(server.retry(run), 200, 202))["kind"] == "in_doubt"
    assert len(receiver.calls("/dense")) == 1


def test_21_mb_through_50_steps_is_stored_once(server, receiver):
    rows = rows_of(21)
    steps = [read_step("get", receiver.on("/rows", Reply(body=compact(rows), headers=JSON)))]
    steps.append({"id": "s0", "set": "{{ steps.get.output.body }}"})
    for n in range(1, 50):
        earlier = f"{{{{ steps.s{n - 1}.output{'.rows' if n % 20 == 1 and n > 1 else ''} }}}}"
        steps.append({"id": f"s{n}", "set": earlier if n % 20 else {"n": n, "rows": earlier}})
    post = {"method": "POST", "url": receiver.on("/out"), "json": "{{ steps.s49.output }}"}
    server.save("pass", steps=[*steps, {"id": "send", "http": post}])
    before = server.disk_use()

    run = ended(server, start(server, "pass"))

    assert run["status"] == "succeeded", run["error"]
    assert receiver.calls("/out")[0].json == rows
    assert server.disk_use() - before < 30 * MEGABYTE


def test_a_loop_may_give_more_than_one_output_holds(server, receiver):
    """Small results and large ones, with hidden parts, reach a later step as they were."""
    small = {"access_token": "tok-4f1c9a7e22d84b6f", "text": "s" * 100_000}
    large = {"text": "l" * 400_000}
    urls = [receiver.on(f"/{n}", Reply(body=body)) for n, body in enumerate((small, large))]
    loop = {
        "items": urls * 25 + urls[:1] * 175,
        "concurrency": 8,
        "steps": [read_step("get", "{{ item }}")],
    }
    picked = ["{{ steps.loop.output[-1].body }}", "{{ steps.loop.output[1].body }}"]
    post = {"method": "POST", "url": receiver.on("/out"), "json": picked}
    server.save("many", steps=[{"id": "loop", "each": loop}, {"id": "send", "http": post}])

    run = ended(server, start(server, "many"))

    assert run["status"] == "succeeded", run["error"]
    assert receiver.calls("/out")[0].json == [small, large]
    assert server.files_holding(small["access_token"]) == []


def costly_loop(server, tests=200, **definition):
    condition = " or ".join(f'stimulus.text matches "[a-y]+z{n}"' for n in range(tests))
    look = {"id": "look", "if": condition, "set": True}
    loop = {"id": "loop", "each": {"items": list(range(1000)), "steps": [look]}}
    server.save("costly", steps=[loop], **definition)
    return {"text": "the quick brown fox " * (5 * MEGABYTE // 20)}


def test_costly_conditions_hold_up_nobody_and_can_be_cancelled(server):
    stimulus = costly_loop(server, tests=100)
    runs = [start(server, "costly", stimulus) for _ in range(2)]
    server.restart()

    for _ in range(20):
        assert server.run("tiny")["status"] == "succeeded"
    assert server.get("/healthz").status_code == 200

    began = time.monotonic()
    assert expect(server.cancel(runs[0]), 200)["status"] == "cancelled"
    expect(server.delete("/v1/automations/costly"), 204)
    assert time.monotonic() - began < 10


def test_the_work_of_a_condition_is_capped(server):
    run = start(server, "costly", costly_loop(server, tests=900))

    message = failure_of(ended(server, run), cause="resource_limit", step="loop[0].look")

    assert "more work than the limit" in message


def test_the_wall_clock_interrupts_a_condition(server):
    stimulus = costly_loop(server, budget={"wall_clock": "1s"})

    failure_of(ended(server, start(server, "costly", stimulus)), cause="wall_clock_cap")


def test_a_retry_takes_over_a_large_output_without_fetching_it_again(server, receiver):
    rows = rows_of(1)
    fetch = read_step("get", receiver.on("/rows", Reply(body=rows)))
    count = {"id": "loop", "each": {"items": list(range(300)), "steps": [{"id": "n", "set": 1}]}}
    url = receiver.on("/out", Reply(400), Reply(200))
    send = {
        "id": "send",
        "http": {"method": "POST", "url": url, "json": "{{ steps.get.output.body }}"},
    }
    first = server.run_steps([fetch, count, send])
    failure_of(first, step="send")

    assert expect(server.retry(first), 200)["status"] == "succeeded"

    assert [call.json for call in receiver.calls("/out")] == [rows, rows]
    assert len(receiver.calls("/rows")) == 1


def test_a_person_can_be_asked_about_a_write_of_20_mb(server, receiver):
    rows = rows_of(20)
    fetch = read_step("get", receiver.on("/rows", Reply(body=compact(rows), headers=JSON)))
    post = {"url": receiver.on("/out", drop(), Reply()), "json": "{{ steps.get.output.body }}"}
    server.save("ask", steps=[fetch, {"id": "send", "approval": True, "http": post}])
    run = start(server, "ask")

    for kind in ("step", "in_doubt"):
        approval = server.pending(run)
        assert approval["kind"] == kind
        server.approve(approval)

    assert ended(server, run)["status"] == "succeeded"
    assert [call.json for call in receiver.calls("/out")] == [rows, rows]


@pytest.mark.parametrize("size", [10, 300_000])
@pytest.mark.parametrize("secret", ["wJalr/K7MDENG/bPxRfi9", 'pa"ss-w0rd-9183'])
def test_a_value_that_is_passed_on_hides_a_secret_in_json_text(server, receiver, size, secret):
    note = json.dumps({"v": secret}).replace("/", "\\/")
    steps = [
        read_step("note", receiver.on("/note", Reply(body={"note": note, "rest": "x" * size}))),
        read_step("login", receiver.on("/login", Reply(body={"password": secret}))),
        {"id": "again", "set": "{{ steps.note.output }}"},
    ]

    assert output_of(server.run_steps(steps))["body"]["note"] == '{"v": "********"}'


def test_hiding_a_long_secret_that_repeats_itself_counts_as_work(server, receiver):
    steps = [
        {"id": "key", "sensitive": True, "set": "{{ stimulus.key }}"},
        {"id": "send", "http": {"url": receiver.url, "json": "{{ steps.key.output }}"}},
        {"id": "again", "set": "{{ stimulus.key }} {{ stimulus.key }}"},
    ]
    server.save("echo", steps=steps)

    run = ended(server, start(server, "echo", {"key": "A" * 1_500_000}))

    assert "more work than the limit" in failure_of(run, cause="resource_limit")


def test_a_step_that_failed_has_no_output_to_give(server):
    run = server.run_steps([{"id": "nothing", "set": None}, {"id": "stop", "fail": "no"}])

    assert server.get(f"/v1/runs/{run['id']}/steps/nothing/output").text == "null"
    assert "failed" in expect(server.get(f"/v1/runs/{run['id']}/steps/stop/output"), 409)["detail"]


@pytest.mark.parametrize("size", [10, 300_000])
def test_a_value_that_is_passed_on_hides_what_the_run_has_learnt_since(server, receiver, size):
    token = "tok-ABCDEFGH12345678"
    steps = [
        read_step("note", receiver.on("/note", Reply(body={"note": token, "rest": "x" * size}))),
        read_step("login", receiver.on("/login", Reply(body={"access_token": token}))),
        {"id": "again", "set": "{{ steps.note.output }}"},
    ]

    assert output_of(server.run_steps(steps))["body"]["note"] == "********"


def test_the_cli_prints_the_start_of_a_long_approval_and_says_so(server):
    server.save("ask", steps=[{"id": "keep", "approval": True, "set": "{{ stimulus }}"}])
    run = start(server, "ask", rows_of(1))
    server.pending(run)

    printed = server.cli("show", run["id"]).stdout

    assert "only the start" in printed
    assert len(printed) < 300_000
