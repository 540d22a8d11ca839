"""Any node serves any request, also while the shard that it is for moves."""

import itertools
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from people import add_member, add_workspace
from support import PATIENCE, answer, at_once, eventually, expect, hold, problem
from support.steps import gate, output_of, read_step, write_step
from support.streams import open_stream, read_until
from triggers import DONE


def hand_over(cluster, owner):
    expect(owner.drain(), 200)
    cluster.wait_until_spread(cluster.others(owner))


def test_a_wait_gets_its_response_through_every_node(cluster, receiver):
    slow = hold()
    cluster.save("job", steps=[read_step("read", receiver.on("/", slow)), *DONE])
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(node.run, "job") for node in cluster.nodes]
        receiver.wait_for(3)
        slow.release()
        assert [output_of(wait.result()) for wait in waits] == ["done"] * 3


@pytest.mark.parametrize("leaving", ["drain", "terminate"])
def test_a_wait_outlasts_a_handover(cluster, receiver, leaving):
    first, second = hold(), hold()
    steps = [
        write_step("one", receiver.on("/1", first)),
        write_step("two", receiver.on("/2", second)),
    ]
    cluster.save("job", steps=[*steps, *DONE])
    owner = cluster.owner_of("automation:job")
    others = cluster.others(owner)

    with ThreadPoolExecutor() as pool:
        starter = pool.submit(others[0].run, "job")
        receiver.wait_for(1)
        (run,) = others[1].runs("job")
        reader = pool.submit(others[1].read, f"/v1/runs/{run['id']}", wait=f"{PATIENCE}s")
        getattr(owner, leaving)()
        cluster.wait_until_spread(others)
        first.release()
        receiver.wait_for(2)
        # The second call is made by the next owner.
        assert sum(node.view()["calls"] for node in others) == 1
        second.release()
        assert output_of(starter.result()) == output_of(reader.result()) == "done"
    if leaving == "terminate":
        assert owner.wait_for_exit() == 0


@pytest.mark.parametrize("moving", ["nothing", "drain", "stop", "kill"])
def test_a_stream_through_another_node_has_no_gap_or_repeat(cluster, moving):
    run = cluster.run_steps([gate("one"), gate("two"), *DONE])
    owner = cluster.owner_of(run["id"])
    others = cluster.others(owner)
    streams = [open_stream(node, run) for node in others]
    seen = [read_until(stream, "approval_requested") for stream in streams]

    if moving != "nothing":
        getattr(owner, moving)()
        cluster.wait_until_spread(others)
    others[0].approve(others[0].pending(run))
    for entries, stream in zip(seen, streams, strict=True):
        entries += read_until(stream, "approval_requested")
    others[1].approve(seen[1][-1]["approval_id"])

    for entries, stream in zip(seen, streams, strict=True):
        assert [*entries, *stream] == others[0].transcript(run)


@pytest.mark.parametrize("handover", [False, True], ids=["settled", "after a handover"])
def test_a_models_live_text_reaches_every_node(cluster, model, handover):
    model.save_to(cluster)
    turn = answer(["Half of ", "the answer"], stall=True)
    model.says(turn)
    run = cluster.run_steps([gate(), {"id": "think", "agent": {"prompt": "Think."}}])
    owner = cluster.owner_of(run["id"])
    streams = [
        open_stream(node, run) for node in (cluster.others(owner) if handover else cluster.nodes)
    ]
    for stream in streams:
        read_until(stream, "approval_requested")
    if handover:
        hand_over(cluster, owner)

    cluster.approve(cluster.pending(run))

    for stream in streams:
        assert read_until(stream, "text")[-1] == {
            "type": "text",
            "step": "think",
            "text": "Half of ",
        }
    turn.release()
    for stream in streams:
        assert read_until(stream, "answer")[-1]["text"] == "Half of the answer"


def test_one_key_or_delivery_id_through_all_nodes_at_once_makes_one_run(cluster):
    cluster.save("job", stimulus={"type": "webhook"}, steps=DONE)
    token, nodes = cluster.webhook("job")["token"], cluster.nodes * 4

    def start(index):
        return nodes[index].post("/v1/automations/job/runs", headers={"Idempotency-Key": "once"})

    assert len({expect(reply, 202)["id"] for reply in at_once(len(nodes), start)}) == 1
    at_once(len(nodes), lambda index: expect(nodes[index].deliver(token, {"n": 1}), 202))
    assert len(cluster.runs("job")) == 2


# A change is in force everywhere once it is acknowledged


def test_a_new_key_works_and_a_revoked_one_fails_on_every_node(cluster):
    for number, changer in enumerate(cluster.nodes * 3):
        member = add_member(changer, "viewer", f"{number}@example.com")
        for node in cluster.nodes:
            expect(node.get("/v1/me", key=member.key), 200)
        expect(changer.delete(member.path), 204)
        for node in cluster.nodes:
            problem(node.get("/v1/me", key=member.key), 401)


def test_a_new_workspace_is_known_to_every_node(cluster):
    for number, maker in enumerate(cluster.nodes * 2):
        owner = add_workspace(maker, f"team-{number}")
        for node in cluster.nodes:
            assert expect(node.get("/v1/workspace", key=owner.key), 200)["name"] == f"team-{number}"


def test_a_changed_secret_is_sent_by_every_node(cluster, receiver):
    http = {"url": receiver.url, "headers": {"X-Key": "{{ secrets.KEY }}"}}
    jobs = {}
    for number in itertools.takewhile(lambda _: len(jobs) < 3, range(100)):
        cluster.save(f"job-{number}", steps=[{"id": "call", "http": http}])
        jobs[cluster.owner_of(f"automation:job-{number}")] = f"job-{number}"

    for number, changer in enumerate(cluster.nodes * 3):
        changer.save_secret("KEY", f"value-{number}")
        for node, job in jobs.items():
            output_of(node.run(job))
        assert [call.headers["X-Key"] for call in receiver.calls()[-3:]] == [f"value-{number}"] * 3


def test_a_key_revoked_while_a_node_is_frozen_fails_there_when_it_wakes(cluster):
    member = add_member(cluster, "viewer")
    changer = cluster.owner_of("workspace:default")
    frozen = cluster.others(changer)[0]
    expect(frozen.get("/v1/me", key=member.key), 200)

    frozen.send_signal(signal.SIGSTOP)
    expect(changer.delete(member.path), 204)
    frozen.send_signal(signal.SIGCONT)

    def refused():
        status = frozen.get("/v1/me", key=member.key).status_code
        if status == 200:
            pytest.fail("the revoked key worked")
        return status == 401

    eventually(refused)


def test_the_library_is_the_same_on_every_node(cluster):
    for number, writer in enumerate(cluster.nodes):
        expect(writer.put("/v1/library/notes.txt", data=f"draft {number}"), 200, 201)
        assert {node.get("/v1/library/notes.txt").text for node in cluster.nodes} == {
            f"draft {number}"
        }
