"""`once_by` does an item once, across runs that overlap, fail and are retried."""

import pytest

from archives import Target, back_up
from calling import (
    bodies,
    call,
    charge,
    charged,
    lines,
    once_keys,
    over_lines,
    rehearse,
    retry_to_end,
    run_to_end,
    start_retry,
    to_end,
    warnings_of,
)
from people import add_member
from support import at_once, eventually, expect, hold, problem, step_of
from support.steps import failure_of, output_of, read_step, write_step

KEYS = "/v1/automations/job/once-keys"
REPORT = {
    "ran": "{{ steps.loop.items | map(id) }}",
    "left_out": "{{= steps.loop.left_out.map(one => [one.item.id, one.reason]) }}",
}


def save_once(server, *steps, beside=None, **fields):
    loop = over_lines(*steps, beside=beside, **{"once_by": "{{ item.id }}", **fields})
    server.save("job", steps=[loop], output=REPORT)


def bill(server, *ids):
    return to_end(server, stimulus=lines(*ids))


def status_for(failing_id, status):
    return lambda sent: status if sent.json["id"] == failing_id else 200


def test_a_finished_item_is_left_out_before_the_approval(server, receiver):
    save_once(server, charge(receiver), beside={"approval": True})
    first = server.run("job", lines(1, 2))
    server.approve(server.pending(first))
    assert output_of(server.finished(first)) == {"ran": [1, 2], "left_out": []}

    second = server.restart().run("job", lines(2, 3, 1))
    approval = server.pending(second)
    assert (approval["action"]["items"], approval["action"]["left_out"]) == (lines(3)["lines"], 2)
    assert once_keys(server) == {"1": "finished", "2": "finished", "3": "held"}
    assert output_of(bill(server, 1, 3)) == {"ran": [], "left_out": [[1, "finished"], [3, "held"]]}
    server.approve(approval)
    second = server.finished(second)
    assert output_of(second)["ran"] == [3] and second["warnings"] == []
    assert step_of(second, "loop")["left_out"] == 2
    assert charged(receiver) == [1, 2, 3]


def test_overlapping_runs_write_each_key_once(server, receiver):
    save_once(server, charge(receiver), concurrency=4)
    started = at_once(10, lambda n: server.start_run("job", lines(*range(3 * n, 3 * n + 15))))
    ran = [one for run in started for one in output_of(server.finished(run))["ran"]]
    assert sorted(ran) == sorted(charged(receiver)) == list(range(42))
    assert set(once_keys(server).values()) == {"finished"}


def test_a_bad_key_fails_the_step_and_a_dry_run_takes_none(server, receiver):
    save_once(server, charge(receiver))
    assert "items 0 and 2 have the same" in failure_of(bill(server, 1, 2, 1), step="loop")
    for other in ({"id": "1"}, {"id": None}, {"id": ""}, {}):
        failure_of(to_end(server, stimulus={"lines": [{"id": 1}, other]}), step="loop")
    output_of(bill(server, 1))
    dry = rehearse(server, stimulus=lines(1, 2))
    assert step_of(dry, "loop")["left_out"] == 1
    assert (once_keys(server), charged(receiver)) == ({"1": "finished"}, [1])

    for fields in ({"once_by": "always"}, {"once_for": "1d"}):
        steps = [over_lines(charge(receiver), **fields)]
        problem(server.put("/v1/automations/job", {"steps": steps}), 422)


def test_an_item_that_wrote_nothing_frees_its_key_for_whoever_comes_first(server, receiver):
    receiver.on("/charges", status_for(2, 400))
    save_once(server, read_step("look", receiver.url + "/look"), charge(receiver))
    failed = bill(server, 1, 2, 3, 4)
    failure_of(failed)
    assert once_keys(server) == {"1": "finished"}

    receiver.on("/charges", 200)
    output_of(bill(server, 2, 3))
    retried = retry_to_end(server, failed)
    assert output_of(retried) == {"ran": [1, 4], "left_out": [[2, "finished"], [3, "finished"]]}
    assert charged(receiver) == [1, 2, 2, 3, 4]


def test_an_item_that_wrote_is_resumed_only_by_a_retry_of_its_run(server, receiver):
    mail = write_step("mail", receiver.on("/mail", status_for(2, 400)), "{{ item }}")
    save_once(server, charge(receiver), mail)
    failed = bill(server, 1, 2, 3)
    assert once_keys(server) == {"1": "finished", "2": "unfinished"}

    other = bill(server, 2, 3)
    assert output_of(other) == {"ran": [3], "left_out": [[2, "unfinished"]]}
    assert failed["id"] in warnings_of(other)
    failed_again = retry_to_end(server, failed)
    assert once_keys(server, status="unfinished") == {"2": "unfinished"}

    receiver.on("/mail", 200)
    assert output_of(retry_to_end(server, failed_again))["ran"] == [1, 2]
    assert charged(receiver) == [1, 2, 3]
    assert [body["id"] for body in bodies(receiver, "/mail")] == [1, 2, 3, 2, 2]
    assert set(once_keys(server).values()) == {"finished"}


@pytest.mark.parametrize("ending", ["cancel", "crash"])
def test_a_write_in_doubt_keeps_its_key(server, receiver, ending):
    receiver.on("/charges", 200, hold(), 200)
    save_once(server, charge(receiver))
    run = server.start_run("job", lines(1, 2, 3))
    receiver.wait_for(2)
    if ending == "crash":
        server.restart().reject(server.pending(run))
    else:
        expect(server.cancel(run), 200, 202)
    server.wait_for(run, "cancelled")
    assert once_keys(server) == {"1": "finished", "2": "unfinished"}
    assert output_of(bill(server, 1, 2, 3))["ran"] == [3]

    retried = start_retry(server, run)
    server.approve(server.pending(retried), skip=True)
    output_of(server.finished(retried))
    assert charged(receiver) == [1, 2, 3]
    assert set(once_keys(server).values()) == {"finished"}


def test_a_no_frees_the_keys(server, receiver):
    for approval in (True, {"on_reject": "continue"}):
        save_once(server, charge(receiver), beside={"approval": approval})
        run = server.run("job", lines(1, 2))
        server.reject(server.pending(run))
        server.finished(run)
        assert once_keys(server) == {}

    save_once(server, charge(receiver), beside={"approval": {"drop": True}})
    run = server.run("job", lines(1, 2))
    server.approve(server.pending(run), drop=[0])
    assert output_of(server.finished(run)) == {"ran": [2], "left_out": [[1, "dropped"]]}

    save_once(server, charge(receiver, approval={"on_reject": "continue"}))
    run = server.run("job", lines(3))
    server.reject(server.pending(run))
    output_of(server.finished(run))
    save_once(server, charge(receiver, approval={"expires_after": "50ms", "on_expire": "continue"}))
    output_of(bill(server, 4))
    assert (once_keys(server), charged(receiver)) == ({"2": "finished"}, [2])


def test_a_failure_that_is_passed_over_finishes_no_key(server, receiver):
    receiver.on("/charges", lambda sent: {2: 400, 3: 500}.get(sent.json["id"], 200))
    save_once(server, charge(receiver), beside={"on_error": "continue"})
    output_of(bill(server, 1, 2, 3))
    assert once_keys(server) == {"1": "finished", "3": "unfinished"}

    save_once(server, charge(receiver, on_error="continue"))
    output_of(bill(server, 2, 4))
    assert once_keys(server) == {"1": "finished", "3": "unfinished", "4": "finished"}

    write = write_step("charge", receiver.url + "/charges", "{{ stimulus }}")
    server.save("child", steps=[write, {"id": "end", "fail": "after its write"}])
    save_once(server, call("child", "{{ item }}"), beside={"on_error": "continue"})
    output_of(bill(server, 2, 5))
    assert once_keys(server, status="unfinished").keys() == {"3", "5"}
    assert "2" not in once_keys(server)


def test_keys_last_until_they_expire_or_an_admin_frees_them(server, receiver):
    member = add_member(server, "member")
    save_once(server, charge(receiver), once_by="a/{{= item.id * 2 }}")
    run = bill(server, 1, 2, 3)
    listed = {entry["key"]: entry for entry in server.items(KEYS, step="loop", limit=2)}
    assert {entry["run_id"] for entry in listed.values()} == {run["id"]}
    problem(member.get(KEYS), 403)
    problem(member.delete(f"{KEYS}/loop/a/2"), 403)
    expect(server.delete(f"{KEYS}/loop/a/2"), 204)
    expect(server.delete(f"{KEYS}/loop/{listed['a/4']['id']}"), 204)
    problem(server.delete(f"{KEYS}/loop/a/2"), 404)
    assert server.items("/v1/audit")[0]["action"] == "once_key.freed"
    assert output_of(bill(server, 1, 2, 3))["ran"] == [1, 2]

    save_once(server, charge(receiver), once_for="100ms", beside={"approval": True})
    run = server.run("job", lines(7))
    approval = server.pending(run)
    problem(server.delete(f"{KEYS}/loop/7"), 409)
    server.approve(approval)
    server.finished(run)
    eventually(lambda: "7" not in once_keys(server), what="the key to expire")
    assert server.pending(server.run("job", lines(7)))["action"]["items"] == lines(7)["lines"]

    renamed = over_lines(charge(receiver), once_by="{{ item.id }}", beside={"id": "other"})
    assert "would be done again" in warnings_of(server.save("job", steps=[renamed]))


def test_after_a_restore_the_writes_of_the_first_use_are_in_doubt(
    server, receiver, make_embedded_server
):
    count = {"id": "count", "state": {"add": "runs"}}
    steps = [count, over_lines(charge(receiver), once_by="{{ item.id }}")]
    run_to_end(server, steps, lines(1))
    target = Target(make_embedded_server, server)
    backup = back_up(server)
    output_of(bill(server, 2))
    server.kill()
    target.restore(backup)
    target.verify()
    restored = target.server.start()

    run = restored.run("job", lines(1, 2, 3))
    for number, has_happened in ((2, True), (3, False)):
        doubt = restored.pending(run)
        assert (doubt["kind"], doubt["action"]["body"]["id"]) == ("in_doubt", number)
        restored.approve(doubt, skip=has_happened)
    assert step_of(restored.wait_for(run, "succeeded"), "count")["output"] == 2
    output_of(bill(restored, 1, 2, 3, 4))
    assert charged(receiver) == [1, 2, 3, 4]
