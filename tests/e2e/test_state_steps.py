"""An automation's state: each change is atomic, and happens once."""

from calling import bodies, rehearse, retry_to_end, run_to_end, to_end
from controls import NEVER_ASK, loop
from hiding import assert_hidden
from people import add_member
from support import Reply, at_once, expect, problem, sleep_until, step_of
from support.steps import failure_of, gate, output_of, read_step, write_step

STATE = "/v1/automations/job/state"
TOKEN = "tok-4f9a1c77e2b05d38"


def state(step_id, **spec):
    return {"id": step_id, "state": spec}


def stored(server):
    return {entry["key"]: entry["value"] for entry in server.items(STATE)}


def test_each_operation_gives_the_value_afterwards(server):
    steps = [
        state("none", get="absent"),
        state("set", set="last/{{ stimulus.who }}", value={"n": "{{ stimulus.n }}"}),
        state("get", get="last/{{ stimulus.who }}"),
        state("count", add="count"),
        state("sum", add="sum", value="{{ stimulus.n }}"),
        state("append", append="seen", value=["{{ stimulus.who }}"]),
        state("brief", set="brief", value=False),
        state("delete", delete="brief"),
        state("again", delete="brief"),
    ]
    run_to_end(server, steps, {"who": "ann", "n": 0.1})
    run = to_end(server, stimulus={"who": "bob", "n": 0.2})
    outputs = [step_of(run, step["id"])["output"] for step in steps]
    assert outputs == [None, {"n": 0.2}, {"n": 0.2}, 2, 0.3, [["ann"], ["bob"]], False, False, None]
    assert stored(server).keys() == {"last/ann", "last/bob", "count", "sum", "seen"}
    assert server.read(f"{STATE}/last/bob")["run_id"] == run["id"]

    assert output_of(server.run_steps([state("get", get="count")], name="other")) is None
    expect(server.delete("/v1/automations/job"), 204)
    assert output_of(run_to_end(server, [state("count", add="count")])) == 1


def test_what_cannot_be_done_fails_and_changes_nothing(server):
    run_to_end(server, [state("text", set="text", value="abc"), state("n", set="n", value=1)])
    given = {"null": None, "blank": "", "long": "k" * 1025, "half": "v" * 600_000}
    for step, words in [
        (state("bad", add="text"), "not a number"),
        (state("bad", add="n", value="many"), "must be a number"),
        (state("bad", append="n", value=1), "not a list"),
        (state("bad", set="a:{{ stimulus.null }}", value=1), "cannot be part of a key"),
        (state("bad", set="a:{{ stimulus.blank }}", value=1), "cannot be part of a key"),
        (state("bad", set="{{ stimulus.long }}", value=1), "at most 1024 bytes"),
        (state("bad", set="n", value=["{{ stimulus.half }}"] * 2), "1 MB"),
    ]:
        assert words in failure_of(run_to_end(server, [step], given), step="bad")
    assert stored(server) == {"text": "abc", "n": 1}

    for spec in ({}, {"get": "a", "set": "b"}, {"set": "a"}, {"get": "a", "ttl": "1h"}):
        problem(server.put("/v1/automations/job", {"steps": [state("bad", **spec)]}), 422)


def test_overlapping_runs_lose_no_change(server, receiver):
    runs, items = 12, 10
    inner = [
        read_step("look", receiver.url + "/look"),
        state("add", add="count"),
        state("append", append="seen", value="{{ steps.add.output }}"),
    ]
    server.save(
        "job", steps=[state("first", add="count"), loop([0] * items, *inner, concurrency=4)]
    )
    started = at_once(runs, lambda _: server.start_run("job"))
    firsts = [step_of(server.wait_for(run, "succeeded"), "first")["output"] for run in started]
    total = runs * (items + 1)
    assert stored(server)["count"] == total
    assert sorted(firsts + stored(server)["seen"]) == list(range(1, total + 1))


def test_a_change_happens_once_through_crashes_and_retries(server, receiver):
    runs, items = 4, 25
    inner = [state("add", add="count"), read_step("look", receiver.url + "/look")]
    last = write_step("last", receiver.on("/last", 400))
    server.save("job", steps=[loop([0] * items, *inner, concurrency=2), gate(), last])
    started = [server.start_run("job") for _ in range(runs)]
    receiver.wait_for(10, "/look")
    server.restart()
    for approval in [server.pending(run) for run in started]:
        server.approve(approval)
    failed = [server.wait_for(run, "failed") for run in started]
    assert stored(server) == {"count": runs * items}

    receiver.on("/last", 200)
    output_of(retry_to_end(server, failed[0]))
    assert "repeat_writes" in problem(server.retry(failed[1], from_step="loop"), 409)["detail"]
    assert stored(server.restart()) == {"count": runs * items}


def test_only_set_restarts_a_ttl(server):
    def expiry_after(**spec):
        output_of(run_to_end(server, [state("change", **spec)]))
        return server.read(f"{STATE}/n")["expires_at"]

    first = expiry_after(add="n", ttl="1h")
    assert expiry_after(add="n", ttl="2h") == expiry_after(add="n") == first
    assert expiry_after(set="n", value=5, ttl="2h") > first
    assert expiry_after(set="n", value=5) is None

    sleep_until(expect(server.put(f"{STATE}/n", {"value": 5, "ttl": "100ms"}), 200)["expires_at"])
    problem(server.get(f"{STATE}/n"), 404)
    assert stored(server) == {}
    assert output_of(run_to_end(server, [state("add", add="n")])) == 1


def test_a_dry_run_sees_its_own_changes_and_keeps_none(server):
    run_to_end(server, [state("n", set="n", value=5), state("old", set="old", value="kept")])
    steps = [
        state("add", add="n", value=2),
        state("get", get="n"),
        state("delete", delete="old"),
        state("gone", get="old"),
        state("new", append="new", value=1),
    ]
    server.save("job", steps=steps)
    run = rehearse(server)
    assert [step["output"] for step in run["steps"]] == [7, 7, "kept", None, [1]]
    assert stored(server) == {"n": 5, "old": "kept"}


def test_people_read_and_change_state_by_their_role(server):
    member, viewer = add_member(server, "member"), add_member(server, "viewer")
    steps = [state("get", get="cursor/a b")]
    server.save("job", steps=steps)
    key = f"{STATE}/cursor/a%20b"
    entry = expect(member.put(key, {"value": {"page": 3}}), 200)
    assert (entry["key"], entry["run_id"], entry["expires_at"]) == ("cursor/a b", None, None)
    assert viewer.read(key) == entry
    assert output_of(to_end(server)) == {"page": 3}
    problem(viewer.put(key, {"value": 1}), 403)
    for body in ({}, {"value": 1, "ttl": "soon"}, {"value": "v" * 1_100_000}):
        problem(member.put(key, body), 422)

    for number in range(4):
        expect(member.put(f"{STATE}/{number}", {"value": None}), 200)
    assert len({entry["key"] for entry in viewer.items(STATE, limit=2)}) == 5
    expect(member.delete(key), 204)
    problem(member.delete(key), 404)
    assert [entry["action"] for entry in server.items("/v1/audit")[:2]] == [
        "state.deleted",
        "state.set",
    ]

    server.save("job", steps=steps, autonomy=NEVER_ASK)
    problem(member.put(key, {"value": 1}), 403)
    problem(member.delete(f"{STATE}/0"), 403)
    expect(server.put(key, {"value": 1}), 200)


def test_a_hidden_value_stays_hidden_in_state(server, receiver):
    login = read_step("login", receiver.on("/login", Reply(body={"access_token": TOKEN})))
    token = "{{ steps.login.output.body.access_token }}"
    run_to_end(server, [login, state("set", set="t", value=token), state("k", add=token)])
    assert stored(server) == {"t": "********", "********": 1}

    use = [
        state("get", get="t"),
        write_step("use", receiver.url + "/use", ["{{ steps.get.output }}"]),
    ]
    output_of(run_to_end(server, use))
    member = add_member(server, "member")
    assert "hidden value" in failure_of(run_to_end(member, [state("other", get="other"), *use]))
    assert bodies(receiver, "/use") == [[TOKEN]]
    assert_hidden(server, TOKEN)
