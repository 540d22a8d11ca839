"""Restarts of the nodes and of PostgreSQL, under load."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from support import PATIENCE, eventually, expect, hold, problem
from support.steps import gate, output_of, write_step
from triggers import DONE

JOBS = 24
SENDERS = 6


class Load:
    """Starts runs that each make one write, with a key for each, on the nodes in turn."""

    def __init__(self, cluster, receiver, send):
        self.runs = {}
        self._cluster = cluster
        self._receiver = receiver
        self._send = send
        self._numbers = itertools.count()
        self._stopped = threading.Event()
        self._pool = ThreadPoolExecutor(SENDERS)

    def __enter__(self):
        write = write_step("pay", self._receiver.url, {"n": "{{ stimulus.n }}"})
        for job in range(JOBS):
            self._cluster.save(f"job-{job}", steps=[write])
        self._senders = [self._pool.submit(self._send_until_stopped) for _ in range(SENDERS)]
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._pool.shutdown()
        for sender in self._senders:
            sender.result()

    def _send_until_stopped(self):
        while not self._stopped.is_set():
            number = next(self._numbers)
            request = {
                "path": f"/v1/automations/job-{number % JOBS}/runs?wait={PATIENCE}s",
                "json": {"n": number},
                "headers": {"Idempotency-Key": f"request-{number}"},
            }
            self.runs[number] = self._send(number, request)

    def let_pass(self, count):
        wanted = len(self.runs) + count
        eventually(lambda: len(self.runs) >= wanted or any(one.done() for one in self._senders))

    def assert_one_run_for_each_key(self):
        stored = sorted(run["id"] for run in self._cluster.runs())
        assert stored == sorted(run["id"] for run in self.runs.values())

    def writes(self):
        return sorted(call.json["n"] for call in self._receiver.calls())


def is_ready(node):
    try:
        return node.is_ready()
    except requests.ConnectionError:
        return False


def test_a_rolling_restart_fails_no_request_and_makes_no_run_twice(cluster, receiver):
    def send_to_a_ready_node(number, request):
        """As a load balancer does. It has no second try."""
        nodes = (cluster.nodes[turn % 3] for turn in range(number, number + 3))
        return expect(next(filter(is_ready, nodes)).post(**request), 200)

    with Load(cluster, receiver, send_to_a_ready_node) as load:
        for node in cluster.nodes * 2:
            load.let_pass(40)
            assert node.stop() == 0
            load.let_pass(40)
            node.start()
            eventually(node.is_ready)
        load.let_pass(40)

    assert {run["status"] for run in load.runs.values()} == {"succeeded"}
    load.assert_one_run_for_each_key()
    assert load.writes() == sorted(load.runs)


@pytest.mark.parametrize("crash", [False, True], ids=["clean", "crash"])
def test_a_database_restart_loses_no_run_and_repeats_no_write(cluster, receiver, crash):
    def send_until_taken(_, request):
        def taken():
            reply = cluster.post(**request)
            return reply.status_code != 503 and [reply]

        return expect(*eventually(taken), 200, 202)

    with Load(cluster, receiver, send_until_taken) as load:
        for _ in range(2):
            load.let_pass(40)
            cluster.database.server.restart(crash)
        load.let_pass(40)

    def all_succeeded():
        for doubt in cluster.approvals(status="pending"):
            skipped.add(doubt["run_id"])
            cluster.approve(doubt, skip=True)
        return {run["status"] for run in cluster.runs()} == {"succeeded"}

    skipped = set()
    cluster.wait_until_spread()
    eventually(all_succeeded)
    load.assert_one_run_for_each_key()
    written = load.writes()
    assert len(written) == len(set(written))
    assert {load.runs[number]["id"] for number in load.runs.keys() - written} <= skipped


def test_without_the_database_nodes_live_and_refuse_and_then_recover(cluster):
    parked = cluster.run_steps([gate(), *DONE], name="parked")
    cluster.save("hook", stimulus={"type": "webhook"}, steps=DONE)
    token = cluster.webhook("hook")["token"]

    cluster.database.server.stop()

    eventually(lambda: not any(node.is_ready() for node in cluster.nodes))
    for node in cluster.nodes:
        expect(node.get("/healthz"), 200)
        for refusal in (node.deliver(token, {"n": 1}), node.post("/v1/automations/hook/runs")):
            problem(refusal, 503)
            assert refusal.headers["Retry-After"]

    cluster.database.server.start()

    cluster.wait_until_spread()
    cluster.approve(cluster.pending(parked))
    assert output_of(cluster.finished(parked)) == "done"
    assert cluster.runs("hook") == []
    assert cluster.database.server.password not in cluster.log


def test_a_call_in_flight_is_made_once_through_a_database_restart(cluster, receiver):
    slow = hold()
    cluster.save("job", steps=[write_step("pay", receiver.on("/", slow))])
    run = cluster.start_run("job")
    receiver.wait_for(1)

    cluster.database.server.stop()
    slow.release()
    cluster.database.server.start()

    settled = eventually(lambda: cluster.wait_for(run, "succeeded", "awaiting_approval"))
    assert settled["status"] == "succeeded" or cluster.pending(run)["kind"] == "in_doubt"
    assert len(receiver.calls()) == 1
