"""Retrying a run sends no write again unless somebody says so."""

import pytest

from archives import Target, back_up
from people import add_member
from support import Reply, answer, at_once, drop, eventually, expect, hold, problem
from support.agents import add_note, agent, open_shop
from support.model import use
from support.steps import failure_of, gate, output_of, read_step, write_step
from threads import shell


def paths(receiver):
    return [call.path for call in receiver.calls()]


def doubt_about(server, run, step):
    approval = server.pending(run)
    assert (approval["kind"], approval["step"]) == ("in_doubt", step)
    return approval


def failed_before_paying(server, receiver, *looks):
    look = read_step("look", receiver.on("/look", 404, *looks))
    run = server.run_steps([look, write_step("pay", receiver.url + "/pay", {"cents": 1250})])
    failure_of(run, step="look")
    return run


def cancelled_during_a_call(server, receiver, steps, path="/pay"):
    server.save("job", steps=steps)
    run = server.start_run("job")
    receiver.wait_for(1, path)
    expect(server.cancel(run), 202)
    return server.wait_for(run, "cancelled")


def test_a_second_retry_is_refused_and_names_the_first(server, receiver):
    member = add_member(server, "member")
    failed = failed_before_paying(member, receiver, 200)
    first = expect(member.retry(failed), 200)

    for body in ({}, {"from_step": "look"}):
        detail = problem(member.retry(failed, **body), 409)["detail"]
        assert first["id"] in detail
        assert "repeat_writes" in detail
    expect(member.post(f"/v1/runs/{failed['id']}/retry?dry_run=true"), 202)
    assert len(receiver.calls("/pay")) == 1

    output_of(expect(member.retry(failed, repeat_writes=True), 200))
    assert len({call.key for call in receiver.calls("/pay")}) == 2
    assert first["id"] in problem(member.retry(failed), 409)["detail"]


def test_retries_at_once_and_in_bulk_make_one_run(server, receiver):
    failed = failed_before_paying(server, receiver, 200)

    def retry(index):
        if index % 2:
            return expect(server.post("/v1/runs/retry", {"automation": "job"}), 200)["count"]
        return int(server.retry(failed).status_code != 409)

    assert sum(at_once(8, retry)) == 1
    eventually(lambda: server.runs("job", status="succeeded"))
    assert len(server.runs("job")) == 2
    assert len(receiver.calls("/pay")) == 1


def test_only_the_last_of_a_chain_of_retries_can_be_retried(server, receiver):
    failed = failed_before_paying(server, receiver, 404, 404, 200)
    second = expect(server.retry(failed), 200)
    third = expect(server.retry(second), 200)
    beside = expect(server.retry(failed, repeat_writes=True), 200)
    output_of(beside)

    for run in (failed, second, third):
        assert beside["id"] in problem(server.retry(run), 409)["detail"]
    assert expect(server.post("/v1/runs/retry", {"automation": "job"}), 200) == {"count": 0}
    assert len(receiver.calls("/pay")) == 1


@pytest.fixture(params=["cancel", "cancel_at_doubt", "reject", "on_interrupt", "wall_clock"])
def ended_in_doubt(request, server, receiver):
    """A run that ended while it was not known whether `pay` had happened."""
    how = request.param
    url = receiver.on("/pay", hold() if how in ("cancel", "wall_clock") else drop(), 200)
    pay = write_step("pay", url, {"cents": 1250})
    steps = [pay, write_step("mail", receiver.url + "/mail")]
    if how == "cancel":
        return cancelled_during_a_call(server, receiver, steps)
    if how == "wall_clock":
        run = server.run_steps(steps, budget={"wall_clock": "3s"})
        failure_of(run, "wall_clock_cap")
        server.save("job", steps=steps)
        return run
    if how == "on_interrupt":
        pay["on_interrupt"] = "fail"
    run = server.run_steps(steps)
    if how == "reject":
        server.reject(server.pending(run))
    elif how == "cancel_at_doubt":
        expect(server.cancel(run), 200)
    return server.finished(run)


def test_the_doubt_outlives_the_run_and_its_retries(server, receiver, ended_in_doubt):
    second = expect(server.retry(ended_in_doubt), 202)
    assert doubt_about(server, second, "pay")["action"]["body"] == {"cents": 1250}
    expect(server.cancel(second), 200)
    third = expect(server.retry(second), 202)
    doubt = doubt_about(server, third, "pay")
    assert paths(receiver) == ["/pay"]

    server.approve(doubt)

    output_of(server.finished(third))
    assert paths(receiver) == ["/pay", "/pay", "/mail"]
    assert len({call.key for call in receiver.calls("/pay")}) == 1


@pytest.mark.parametrize(
    ("beside", "body"), [({}, {"repeat_writes": True}), ({"idempotent": True}, {})]
)
def test_a_write_that_may_be_repeated_goes_under_its_old_key(server, receiver, beside, body):
    pay = write_step("pay", receiver.on("/pay", hold(), 200), **beside)
    run = cancelled_during_a_call(server, receiver, [pay])
    output_of(expect(server.retry(run, **body), 200))
    first, second = receiver.calls()
    assert first.key == second.key


def test_a_read_that_was_cut_off_is_in_no_doubt(server, receiver):
    look = read_step("look", receiver.on("/look", hold(), 200))
    output_of(expect(server.retry(cancelled_during_a_call(server, receiver, [look], "/look")), 200))


def test_the_doubt_outlives_a_retry_that_never_came_to_the_write(server, receiver):
    pay = write_step("pay", receiver.on("/pay", hold(), 200))
    run = cancelled_during_a_call(server, receiver, [pay])
    server.save("job", steps=[gate(), pay])
    second = expect(server.retry(run), 202)
    expect(server.cancel(second), 200)

    assert expect(
        server.post("/v1/runs/retry", {"automation": "job", "status": "cancelled"}), 200
    ) == {"count": 1}

    (third,) = (one for one in server.runs("job") if one["retry_of"] == second["id"])
    server.approve(server.pending(third))
    doubt_about(server, third, "pay")
    assert len(receiver.calls()) == 1


def test_only_the_item_that_was_cut_off_is_in_doubt(server, receiver):
    receiver.on("/b", hold(), 200)
    send = write_step("send", receiver.url + "/{{ item }}")
    loop = {"id": "loop", "each": {"items": ["a", "b", "c"], "steps": [send]}}
    run = cancelled_during_a_call(server, receiver, [loop], "/b")

    again = expect(server.retry(run), 202)
    server.approve(doubt_about(server, again, "loop[1].send"), skip=True)

    server.wait_for(again, "succeeded")
    assert paths(receiver) == ["/a", "/b", "/c"]


def test_a_loop_that_starts_afresh_does_not_place_a_doubt_by_its_index(server, receiver):
    receiver.on("/a", hold(), 200)
    send = write_step("send", receiver.url + "/{{ item }}")
    loop = {"id": "loop", "each": {"items": ["a"], "steps": [send]}}
    run = cancelled_during_a_call(server, receiver, [loop], "/a")
    loop["each"]["items"] = ["z", "a"]
    server.save("job", steps=[loop])

    assert "loop[0].send" in problem(server.retry(run, from_step="loop"), 409)["detail"]
    output_of(expect(server.retry(run, from_step="loop", repeat_writes=True), 200))
    assert len({call.key for call in receiver.calls()}) == 3


def test_a_write_that_was_made_before_its_step_failed_is_in_doubt(server, receiver):
    see_other = Reply(303, headers={"Location": receiver.on("/receipt", 404)})
    run = server.run_steps([write_step("pay", receiver.on("/pay", see_other))])
    failure_of(run, step="pay")
    doubt_about(server, expect(server.retry(run), 202), "pay")
    assert paths(receiver) == ["/pay", "/receipt"]


def test_an_agent_that_was_cut_off_in_a_write_needs_repeat_writes(server, receiver, model):
    model.save_to(server)
    open_shop(server, receiver)
    receiver.on("/notes", hold(), 200)
    model.says(use(add_note()), use(add_note()), answer("Done"))
    run = cancelled_during_a_call(server, receiver, [agent()], "/notes")
    assert "repeat_writes" in problem(server.retry(run), 409)["detail"]
    assert len(receiver.calls()) == 1


def test_a_command_that_failed_is_simply_run_again(server):
    command = shell("test -e tried || { touch tried; exit 1; }")
    run = server.run_steps([command], sandbox={"library": "read_write"})
    failure_of(run)
    output_of(expect(server.retry(run), 200))


@pytest.mark.parametrize("state", ["failed", "suspended"])
def test_a_retry_after_a_restore_doubts_what_happened_since(
    server, make_embedded_server, receiver, state
):
    steps = [
        gate() if state == "suspended" else read_step("look", receiver.on("/look", 404, 200)),
        write_step("keyed", receiver.url + "/keyed", idempotent=True),
        write_step("pay", receiver.url + "/pay"),
    ]
    run = server.run_steps(steps)
    target, backup = Target(make_embedded_server, server), back_up(server)
    if state == "suspended":
        server.approve(server.pending(run))
        output_of(server.finished(run))
    else:
        output_of(expect(server.retry(run), 200))
    server.kill()
    target.restore(backup)
    restored = target.server.start()
    if state == "suspended":
        expect(restored.cancel(run), 200)

    again = expect(restored.retry(run), 202)
    if state == "suspended":
        restored.approve(restored.pending(again))

    doubt = doubt_about(restored, again, "pay")
    assert "restored from a backup" in doubt["message"]
    assert len(receiver.calls("/pay")) == 1
    restored.approve(doubt)
    output_of(restored.finished(again))
    for path in ("/keyed", "/pay"):
        first, second = receiver.calls(path)
        assert first.key == second.key


def loop_over(items, *steps):
    return {"id": "loop", "each": {"items": items, "steps": list(steps)}}


@pytest.mark.parametrize("edit", ["renamed", "wrapped"])
def test_a_write_that_has_lost_its_address_needs_repeat_writes(server, receiver, edit):
    pay = write_step("pay", receiver.url + "/pay")
    note = write_step("note", receiver.on("/note", 400, 400, 200))
    run = server.run_steps([pay, note])
    moved = {**pay, "id": "charge"} if edit == "renamed" else loop_over([1], pay)
    server.save("job", steps=[moved, note])

    assert "a write of pay" in problem(server.retry(run), 409)["detail"]
    assert len(receiver.calls("/pay")) == 1

    second = expect(server.retry(run, repeat_writes=True), 200)
    output_of(expect(server.retry(second), 200))
    assert len(receiver.calls("/pay")) == 2


def test_a_step_renamed_within_a_loop_does_not_repeat_its_items(server, receiver):
    send = write_step("send", receiver.on("/out", 200, 200, 400))
    run = server.run_steps([loop_over([1, 2, 3], send)])
    server.save("job", steps=[loop_over([1, 2, 3], {**send, "id": "mail"})])
    assert "loop[0].send (one of 2 items)" in problem(server.retry(run), 409)["detail"]
    assert len(receiver.calls()) == 3


def test_a_step_that_wrote_nothing_may_be_renamed(server, receiver):
    pay = write_step("pay", receiver.on("/pay", 400, 200))
    run = server.run_steps([pay])
    server.save("job", steps=[{**pay, "id": "charge"}])
    output_of(expect(server.retry(run), 200))


def test_the_refusal_names_every_step_that_would_write_again(server, receiver):
    login, send, pay = (write_step(name, receiver.url) for name in ("login", "send", "pay"))
    run = server.run_steps([login, loop_over(list(range(12)), send), pay])
    detail = problem(server.retry(run, from_step="login"), 409)["detail"]
    assert "3 steps: login, loop[0].send (one of 12 items), pay." in detail


def test_an_approver_is_told_what_the_earlier_run_wrote(server, receiver):
    login, pay = (write_step(name, receiver.url) for name in ("login", "pay"))
    run = server.run_steps([login, gate(), pay])
    assert "retry" not in server.pending(run)["message"]
    server.approve(server.pending(run))
    output_of(server.finished(run))

    again = expect(server.retry(run, from_step="gate", repeat_writes=True), 202)

    message = server.pending(again)["message"]
    assert f"a retry of {run['id']}" in message
    assert message.endswith("could write again: pay.")


def test_going_on_without_a_write_in_doubt_leaves_a_warning(server, receiver):
    run = server.run_steps([write_step("pay", receiver.on("/pay", drop()))])
    server.approve(doubt_about(server, run, "pay"), skip=True)
    (warning,) = server.wait_for(run, "succeeded")["warnings"]
    assert warning["step"] == "pay" and "not known" in warning["message"]


def test_from_step_gives_a_refused_write_a_new_key_for_its_new_body(server, receiver):
    look = read_step("look", receiver.on("/look", Reply(body={"n": 1}), Reply(body={"n": 2})))
    pay = write_step("pay", receiver.on("/pay", 400, 200), {"n": "{{ steps.look.output.body.n }}"})
    output_of(expect(server.retry(server.run_steps([look, pay]), from_step="look"), 200))
    first, second = receiver.calls("/pay")
    assert second.json == {"n": 2} and first.key != second.key


def test_a_skipped_approval_is_decided_again_once_its_if_has_changed(server, receiver):
    pay = write_step("pay", receiver.on("/pay", 400))

    def steps(limit):
        return [{**gate(), "if": f"stimulus.total > {limit}"}, pay]

    run = server.run_steps(steps(10000), {"total": 500})
    server.save("job", steps=steps(100))
    assert server.pending(expect(server.retry(run), 202))["step"] == "gate"
    assert len(receiver.calls()) == 1
