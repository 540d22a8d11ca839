"""A shard moves at once, and its calls end on the node where they began."""

import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests

from support import Reply, eventually, expect, hold, parse_time, step_of
from support.caps import CAPPED_FLAGS, capped
from support.model import answer
from support.steps import output_of, read_step, write_step
from support.streams import open_stream, read_until

THINK = {"id": "think", "agent": {"prompt": "Think."}}
STREAMS = 48
TICKERS = 12


@pytest.fixture
def cluster(make_cluster):
    with capped(make_cluster(*CAPPED_FLAGS)) as nodes:
        yield nodes


def empty(cluster, *nodes):
    for node in nodes:
        expect(node.drain(), 200)
    cluster.wait_until_spread(cluster.others(*nodes))


def start_write(cluster, receiver, reply, name="job"):
    cluster.save(name, steps=[write_step("pay", receiver.on(f"/{name}", reply))])
    run = cluster.start_run(name)
    receiver.wait_for(1, f"/{name}")
    return run


def test_an_outcome_follows_its_shard_through_several_moves(cluster, receiver):
    replies = [hold(Reply(body=body)) for body in ("paid", "large " * 500_000, "paid at home")]
    cluster.save("job", steps=[write_step("pay", receiver.on("/", *replies))])
    runs = []
    for count in (1, 2, 3):
        runs.append(cluster.start_run("job"))
        receiver.wait_for(count)
    first = cluster.owner_of("automation:job")

    def finish(number):
        replies[number].release()
        ended = cluster.wait_for(runs[number], "succeeded")
        assert step_of(ended, "pay")["output"]["body"] == replies[number].body

    empty(cluster, first)
    finish(0)
    second = cluster.owner_of("automation:job")
    empty(cluster, first, second)
    finish(1)
    assert first.view()["state"] == "draining"
    expect(first.resume(), 200)
    empty(cluster, *cluster.others(first))
    finish(2)

    assert len(receiver.calls()) == 3 and cluster.approvals() == []


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_a_carried_call_is_closed_with_its_run(cluster, receiver, ending):
    run = start_write(cluster, receiver, hold())
    carrier = cluster.owner_of(run["id"])
    empty(cluster, carrier)

    if ending == "cancel":
        expect(cluster.cancel(run), 202)
        assert step_of(cluster.wait_for(run, "cancelled"), "pay")["outcome_unknown"] is True
    else:
        expect(cluster.delete("/v1/automations/job"), 204)

    eventually(lambda: receiver.calls()[0].hung_up and carrier.view()["state"] == "drained")


def test_the_live_text_of_a_carried_call_reaches_every_node(cluster, model):
    model.save_to(cluster)
    turn = hold(answer(["Half of ", "the answer"]))
    model.says(turn)
    cluster.save("job", steps=[THINK])
    run = cluster.start_run("job")
    model.wait_for(1)
    streams = [open_stream(node, run) for node in cluster.nodes]
    for stream in streams:
        read_until(stream, "step_started")
    empty(cluster, cluster.owner_of(run["id"]))

    turn.release()

    for stream in streams:
        pieces = [entry["text"] for entry in stream if entry["type"] == "text"]
        assert "".join(pieces) == "Half of the answer"
    assert [charge["estimated"] for charge in cluster.transcript(run, "charge")] == [False]


def test_a_write_is_in_doubt_when_the_node_that_carries_it_dies(cluster, receiver):
    run = start_write(cluster, receiver, hold())
    carrier = cluster.owner_of(run["id"])
    empty(cluster, carrier)
    assert cluster.approvals() == []

    carrier.restart()

    assert cluster.pending(run)["kind"] == "in_doubt"
    assert len(receiver.calls()) == 1


def test_an_outcome_is_stored_although_the_next_owner_has_stopped_too(cluster, receiver):
    slow = hold()
    run = start_write(cluster, receiver, slow)
    carrier = cluster.owner_of(run["id"])
    others = cluster.others(carrier)
    carrier.terminate()
    cluster.wait_until_spread(others)
    assert [node.stop() for node in others] == [0, 0]

    slow.release()

    assert carrier.wait_for_exit() == 0
    cluster.start().wait_for(run, "succeeded")
    assert len(receiver.calls()) == 1


def test_a_call_that_is_cut_at_the_deadline_is_made_by_the_next_owner(make_cluster, receiver):
    with capped(make_cluster(*CAPPED_FLAGS, "--drain-timeout", "1s", size=2)) as cluster:
        url = receiver.on("/", hold(), 200)
        cluster.save("job", steps=[read_step("read", url, retry={"attempts": 1})])
        run = cluster.start_run("job")
        receiver.wait_for(1)

        assert cluster.owner_of(run["id"]).stop() == 0

        cluster.wait_for(run, "succeeded")
        assert len(receiver.calls()) == 2


def test_a_handover_during_a_heavy_decision_leaves_one_write(cluster, receiver):
    # No automaton of a useful size matches this, so the one test takes over a second.
    slow = 'stimulus.text matches "a[ab]{40}c"'
    text = "".join(random.Random(1).choices("ab", k=2_000_000)) + "a" * 41 + "c"
    opening = hold()
    steps = [read_step("open", receiver.on("/open", opening)), write_step("pay", receiver.url)]
    cluster.save("job", steps=[steps[0], {**steps[1], "if": slow}])
    run = cluster.start_run("job", {"text": text})
    receiver.wait_for(1)
    owner = cluster.owner_of(run["id"])
    opening.release()
    eventually(lambda: owner.read(f"/v1/admin/actors/{run['id']}")["state"] == "deciding")

    empty(cluster, owner)

    eventually(lambda: cluster.runs("job", status="succeeded"))
    assert [call.path for call in receiver.calls()] == ["/open", "/"]


def is_ready(node):
    try:
        return node.running and node.is_ready()
    except requests.ConnectionError:
        return False


@contextmanager
def steady_deliveries(cluster, tokens):
    """Sends each once, to a ready node, as a load balancer does. Gives the times of sending."""
    sent, stopped = [], threading.Event()

    def send():
        for number in itertools.count():
            nodes = (cluster.nodes[turn % 3] for turn in range(number, number + 3))
            node = next(filter(is_ready, nodes))
            sent.append(time.time())
            expect(node.deliver(tokens[number % len(tokens)], {"n": number}), 200, 202)
            if stopped.wait(0.05):
                return

    with ThreadPoolExecutor(1) as pool:
        sender = pool.submit(send)
        try:
            yield sent
        finally:
            stopped.set()
        sender.result()


def test_a_rolling_restart_under_long_streams_holds_up_no_neighbour(cluster, receiver, model):
    model.save_to(cluster, max_output_tokens=500)
    for number in range(STREAMS):
        cluster.save(f"stream-{number}", steps=[THINK])
    tokens = []
    for number in range(TICKERS):
        tick = write_step("tell", f"{receiver.url}/tick-{number}", {"slot": "{{ trigger.time }}"})
        every_second = {"type": "schedule", "every": "1s", "missed": "all"}
        cluster.save(f"tick-{number}", stimulus=every_second, steps=[tick])
        order = write_step("tell", receiver.url + "/order", {"n": "{{ stimulus.n }}"})
        cluster.save(f"hook-{number}", stimulus={"type": "webhook"}, steps=[order])
        tokens.append(cluster.webhook(f"hook-{number}")["token"])
    runs = []

    def start_streams(node):
        turn = answer(["Half of ", "the answer"], stall=True)
        model.says(turn)
        runs.extend(node.start_run(f"stream-{number}") for number in range(STREAMS))
        model.wait_for(len(runs))
        return turn

    def let_neighbours_work():
        """It passes only if none of them waits for a stream, since those stall meanwhile."""
        paths = ["/order", *(f"/tick-{number}" for number in range(TICKERS))]
        for path, count in [(path, len(receiver.calls(path))) for path in paths]:
            receiver.wait_for(count + 2, path)

    began = time.time()
    with steady_deliveries(cluster, tokens) as sent:
        turn = start_streams(cluster.nodes[0])
        for node in cluster.nodes:
            others = cluster.others(node)
            node.terminate()
            cluster.wait_until_spread(others)
            let_neighbours_work()
            assert node.running
            earlier, turn = turn, start_streams(others[0])
            earlier.release()
            assert node.wait_for_exit() == 0
            node.start()
            cluster.wait_until_spread()
        let_neighbours_work()
        turn.release()

    assert [output_of(cluster.finished(run)) for run in runs] == ["Half of the answer"] * len(runs)
    assert len(model.calls()) == len(runs)
    orders = receiver.wait_for(len(sent), "/order")
    assert sorted(call.json["n"] for call in orders) == list(range(len(sent)))
    assert cluster.approvals() == []
    ticks = [call for call in receiver.calls() if call.path != "/order"]
    assert len({(call.path, call.json["slot"]) for call in ticks}) == len(ticks)
    slots = [(call.time, parse_time(call.json["slot"])) for call in ticks]
    tick_delay = max(came - slot for came, slot in slots if slot >= began)
    order_delay = max(call.time - sent[call.json["n"]] for call in orders)
    print(f"longest delay: {tick_delay:.2f} s of a tick, {order_delay:.2f} s of a delivery")
    assert max(tick_delay, order_delay) < 10
