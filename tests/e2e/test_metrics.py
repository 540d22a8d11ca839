"""/metrics, as Prometheus's own parser reads it."""

import contextlib

import requests

from people import add_member, add_workspace
from support import Reply, eventually, expect, hold, problem
from support.metrics import scrape, total
from support.steps import gate, read_step

RUNS = {"method": "POST", "route": "/v1/automations/{name}/runs"}


def test_it_counts_deliveries_runs_and_the_nodes_work(server):
    steps = [{"id": "stop", "if": "stimulus.n == 2", "fail": "No"}]
    server.save("hook", stimulus={"type": "webhook", "filter": "n > 0"}, steps=steps)
    token = server.webhook("hook")["token"]
    for n in (0, 1, 1, 1, 2, 3):
        expect(server.deliver(token, {"n": n}), 202)
    expect(server.cancel(server.run_steps([gate()])), 200)
    server.run("job")
    expect(server.delete("/v1/automations/hook"), 204)

    samples = scrape(server)

    outcomes = {"filtered": 1, "started": 3, "duplicate": 2, "paused": 0}
    assert {one: total(samples, "deliveries_total", outcome=one) for one in outcomes} == outcomes
    endings = {"succeeded": 2, "failed": 1, "cancelled": 1}
    assert {one: total(samples, "runs_total", status=one) for one in endings} == endings
    assert total(samples, "shards") == 64
    assert 9 <= total(samples, "commits_total") <= total(samples, "committed_batches_total")
    assert total(samples, "ready") == total(samples, "build_info")
    for name in ("messages_total", "committed_bytes_total", "commit_seconds_total", "memory_bytes"):
        assert total(samples, name) > 0, name


def test_requests_are_counted_by_pattern_and_status_and_timed(server, receiver):
    slow = hold(Reply(body="late"))
    server.save("job", steps=[read_step("read", receiver.on("/slow", slow, slow))])
    expect(server.post("/v1/automations/job/runs?wait=300ms"), 202)
    with contextlib.suppress(requests.Timeout):
        server.post("/v1/automations/job/runs?wait=5m", timeout=1)
    for name in ("a", "b"):
        problem(server.post(f"/v1/automations/{name}/runs"), 404)
    problem(server.post("/v1/automations/job/runs", key=None), 401)
    problem(server.post("/hooks/a-secret", key=None), 404)
    problem(server.get('/strange"path', key=None), 404)
    eventually(lambda: total(scrape(server), "http_requests_total", status="499", **RUNS))
    slow.release()

    samples = scrape(server)

    counts = {"202": 1, "499": 1, "404": 2, "401": 1}
    assert {s: total(samples, "http_requests_total", status=s, **RUNS) for s in counts} == counts
    assert total(samples, "http_requests_total", route="other", status="404") == 1
    assert "a-secret" not in str(samples)
    timing = "http_request_duration_seconds"
    assert total(samples, f"{timing}_count", **RUNS) == 5
    assert total(samples, f"{timing}_bucket", le="+Inf", **RUNS) == 5
    assert total(samples, f"{timing}_bucket", le="0.25", **RUNS) <= 3
    assert total(samples, f"{timing}_sum", **RUNS) >= 0.3


def test_any_key_of_the_operators_workspace_reads_it_and_nothing_else_does(server):
    assert add_member(server, "viewer").get("/metrics").status_code == 200
    problem(add_workspace(server).get("/metrics"), 403)
    cookie = server.post("/v1/session", {"key": server.key}).headers["Set-Cookie"].split(";")[0]
    problem(server.get("/metrics", key=None, headers={"Cookie": cookie}), 401)
