"""Shards move between nodes on a join, a drain, SIGTERM and a death, and their work goes along."""

import signal
import time
from collections import Counter

import pytest

from support import LOCAL_FLAGS, Reply, eventually, expect, hold, problem, step_of
from support.cluster import new_master_key
from support.steps import gate, output_of, read_step, write_step
from triggers import DONE, slot_of, ticks

TAKEOVER_SECONDS = 10


def shares(shards):
    return sorted(Counter(shard["node"] for shard in shards).values())


def states(node):
    return {view["id"]: view["state"] for view in node.admin("nodes")}


def test_a_node_that_joins_takes_its_share_and_no_other_shard_moves(make_cluster):
    cluster = make_cluster(*LOCAL_FLAGS, size=1)
    parked = [cluster.run_steps([gate()], name=f"job-{number}") for number in range(12)]
    before = cluster.wait_until_spread()

    for wanted in ([32, 32], [21, 21, 22], [16, 16, 16, 16]):
        joined = cluster.add_node().start()
        after = cluster.wait_until_spread()
        assert shares(after) == wanted
        moved = [
            (old, new) for old, new in zip(before, after, strict=True) if old["node"] != new["node"]
        ]
        assert {new["node"] for _, new in moved} == {joined.view()["id"]}
        assert all(new["epoch"] > old["epoch"] for old, new in moved)
        before = after

    assert len({cluster.owner_of(run["id"]) for run in parked}) > 1
    for run in parked:
        cluster.approve(cluster.pending(run))
        cluster.wait_for(run, "succeeded")


def test_nodes_that_start_at_once_on_an_empty_database_make_one_cluster(make_cluster):
    cluster = make_cluster(env={"REEVE_OWNER_KEY": "the-same-for-all"}, start=False)
    cluster.make_certificates()
    cluster.key, cluster.public_url = "the-same-for-all", "https://reeve.example"
    for node in cluster.nodes:
        node.launch()
    for node in cluster.nodes:
        node.wait_for_start()

    assert shares(cluster.wait_until_spread()) == [21, 21, 22]
    assert [len(node.items("/v1/members")) for node in cluster.nodes] == [1, 1, 1]


@pytest.mark.parametrize("leaving", ["drain", "terminate"])
def test_a_handover_lets_a_write_in_flight_finish(cluster, receiver, leaving):
    slow = hold(Reply(body={"paid": True}))
    steps = [write_step("pay", receiver.on("/pay", slow)), write_step("mail", receiver.url + "/m")]
    cluster.save("job", steps=steps)
    run = cluster.start_run("job")
    (call,) = receiver.wait_for(1)
    owner = cluster.owner_of(run["id"])
    owner_id, (other, third) = owner.view()["id"], cluster.others(owner)

    getattr(owner, leaving)()
    eventually(lambda: states(other)[owner_id] == "draining")
    # Its shards go at once, and the call stays.
    cluster.wait_until_spread([other, third])
    assert (owner.view()["state"], owner.view()["calls"]) == ("draining", 1)
    slow.release()

    assert step_of(other.wait_for(run, "succeeded"), "pay")["output"]["body"] == {"paid": True}
    assert shares(cluster.wait_until_spread([other, third])) == [32, 32]
    assert [sent.path for sent in receiver.calls()] == ["/pay", "/m"]
    assert not call.hung_up and other.approvals() == []
    if leaving == "terminate":
        assert owner.wait_for_exit() == 0


def test_a_join_puts_no_write_in_flight_in_doubt(make_cluster, receiver):
    cluster = make_cluster(*LOCAL_FLAGS, size=1)
    slow = hold()
    for number in range(16):
        cluster.save(f"job-{number}", steps=[write_step("pay", receiver.on("/pay", slow))])
    runs = [cluster.start_run(f"job-{number}") for number in range(16)]
    receiver.wait_for(16)

    joined = cluster.add_node().start()
    eventually(lambda: joined.view()["shards"] > 0)
    slow.release()

    cluster.wait_until_spread()
    for run in runs:
        cluster.wait_for(run, "succeeded")
    assert len(receiver.calls()) == 16 and cluster.approvals() == []


def test_a_drained_node_is_not_ready_until_it_resumes(cluster):
    first, second, last = cluster.nodes
    for node in (first, second):
        expect(node.drain(), 200)
    assert shares(cluster.wait_until_spread([last])) == [64]
    eventually(lambda: sorted(states(last).values()) == ["drained", "drained", "ready"])
    assert [node.is_ready() for node in cluster.nodes] == [False, False, True]
    problem(last.drain(), 409)

    for node in (first, second):
        expect(last.post(f"/v1/admin/nodes/{node.view()['id']}/resume"), 200)

    assert shares(cluster.wait_until_spread()) == [21, 21, 22]
    assert all(node.is_ready() for node in cluster.nodes)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_dead_nodes_shards_serve_again_within_ten_seconds(cluster, ending):
    cluster.save("job", steps=DONE)
    owner = cluster.owner_of("automation:job")
    others = cluster.others(owner)

    owner.send_signal(ending)
    died = time.monotonic()
    path, key = "/v1/automations/job/runs?wait=30s", {"Idempotency-Key": "once"}
    eventually(lambda: others[0].post(path, headers=key).status_code == 200)
    served = time.monotonic() - died
    cluster.wait_until_spread(others)
    spread = time.monotonic() - died

    print(f"a run after {served:.1f} s, and every shard after {spread:.1f} s")
    assert spread < TAKEOVER_SECONDS
    assert len(others[1].runs("job")) == 1
    owner.kill()


def test_a_takeover_carries_on_every_kind_of_work(cluster, receiver):
    steps = [
        {**read_step("read", receiver.on("/read", hold(), 200)), "if": 'stimulus.do == "read"'},
        {**write_step("write", receiver.on("/write", hold())), "if": 'stimulus.do == "write"'},
        {**gate(), "if": 'stimulus.do == "ask"'},
        {"id": "nap", "wait": {"for": "3s"}, "if": 'stimulus.do == "wait"'},
    ]
    cluster.save("job", stimulus={"type": "schedule", "every": "1s", "missed": "all"}, steps=steps)
    runs = {do: cluster.start_run("job", {"do": do}) for do in ("read", "write", "ask", "wait")}
    receiver.wait_for(2)

    owner = cluster.owner_of("automation:job")
    owner.kill()
    cluster.wait_until_spread()

    cluster.approve(cluster.pending(runs["ask"]))
    doubt = cluster.pending(runs["write"])
    assert doubt["kind"] == "in_doubt"
    cluster.approve(doubt, skip=True)
    for run in runs.values():
        cluster.wait_for(run, "succeeded")
    assert Counter(call.path for call in receiver.calls()) == {"/read": 2, "/write": 1}
    fired = ticks(cluster, "job", at_least=len(runs) + 8)
    slots = [slot_of(run) for run in fired if run["trigger"]["type"] == "schedule"]
    assert slots == list(range(slots[0], slots[-1] + 1, 1000))


def test_a_node_that_wakes_past_its_lease_shows_nothing_stale_and_joins_again(cluster):
    run = cluster.run_steps([gate(), {"id": "after", "set": "done"}])
    approval = cluster.pending(run)
    owner = cluster.owner_of(run["id"])
    others = cluster.others(owner)
    assert owner.get_run(run) == run

    owner.send_signal(signal.SIGSTOP)
    cluster.wait_until_spread(others)
    others[0].approve(approval)
    ended = others[0].wait_for(run, "succeeded")
    owner.send_signal(signal.SIGCONT)

    seen, refusal = owner.get(f"/v1/runs/{run['id']}"), owner.decide(approval, "reject")
    assert seen.status_code == 503 or seen.json() == ended
    assert refusal.status_code in (409, 503)
    assert shares(cluster.wait_until_spread()) == [21, 21, 22]
    assert output_of(owner.get_run(run)) == "done"


def test_a_node_that_restarts_takes_its_own_shards_back(cluster):
    before = cluster.wait_until_spread()
    node = cluster.nodes[1]
    own = node.view()["id"]

    node.restart()

    for old, new in zip(before, cluster.wait_until_spread(), strict=True):
        assert new["node"] == old["node"]
        assert (new["epoch"] > old["epoch"]) == (old["node"] == own)


def test_one_node_needs_only_the_store_and_the_master_key(make_embedded_server, make_database):
    flags = ("--store", make_database().url)
    server = make_embedded_server(*flags, env={"REEVE_MASTER_KEY": new_master_key()})
    run = server.run_steps([gate(), {"id": "after", "set": "done"}])

    server.restart().approve(server.pending(run))

    assert output_of(server.finished(run)) == "done"
    assert not (server.data / "store").exists()
    assert server.stop() == 0
