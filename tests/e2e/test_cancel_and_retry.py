"""Cancelling and retrying runs, one at a time and in bulk."""

from support import at_once, drop, eventually, expect, hold, problem, step_of
from support.steps import failure_of, gate, output_of, read_step, write_step


def paths(receiver):
    return [call.path for call in receiver.calls()]


def loop_of_writes(receiver, items):
    send = write_step("send", receiver.url + "/{{ item }}")
    return {"id": "loop", "each": {"items": items, "steps": [send]}}


def cancel_running(server, run):
    assert expect(server.cancel(run), 202)["status"] == "pending_cancel"
    cancelled = server.wait_for(run, "cancelled")
    assert cancelled["error"]["cause"] == "cancelled"
    return cancelled


def test_a_suspended_run_is_cancelled_at_once_and_for_good(server, receiver):
    for first in (gate(), {"id": "gate", "wait": {"event": "go"}}):
        run = server.run_steps([first, write_step("pay", receiver.url)])

        cancelled = expect(server.cancel(run), 200)

        assert cancelled["status"] == cancelled["error"]["cause"] == "cancelled"
        assert [step["status"] for step in cancelled["steps"]] == ["cancelled"]
        problem(server.cancel(run), 409)
        problem(server.send_event(run, "go"), 409)
        assert server.restart().get_run(run) == cancelled
    (approval,) = server.approvals()
    assert approval["status"] == "cancelled"
    problem(server.decide(approval, "approve"), 409)
    assert receiver.calls() == []


def test_a_queued_run_is_cancelled_without_ever_starting(server):
    first = server.run_steps([gate()], concurrency={"limit": 1})
    second, third = server.start_run("job"), server.start_run("job")
    assert second["status"] == "queued"

    assert expect(server.cancel(second), 200)["steps"] == []
    server.approve(server.pending(first))

    server.wait_for(third, "awaiting_approval")
    assert server.get_run(second)["started_at"] is None


def test_an_ended_run_cannot_be_cancelled(server):
    run = server.run_steps([{"id": "one", "set": 1}])
    problem(server.cancel(run), 409)
    assert server.get_run(run) == run


def test_cancel_after_item_3_of_1000_starts_no_other(server, receiver):
    receiver.on("/3", hold())
    server.save("job", steps=[loop_of_writes(receiver, list(range(1000)))])
    run = server.start_run("job")
    (call,) = receiver.wait_for(1, "/3")

    cancel_running(server, run)

    eventually(lambda: call.hung_up)
    assert paths(receiver) == ["/0", "/1", "/2", "/3"]
    cut_off = server.transcript(run, "result")[-1]
    assert (cut_off["step"], cut_off["outcome_unknown"]) == ("loop[3].send", True)


def test_cancel_during_a_model_call_closes_its_connection(server, model, receiver):
    model.save_to(server)
    model.says(hold())
    think = {"id": "think", "agent": {"prompt": "Think"}, "on_error": "continue"}
    server.save("job", steps=[think, write_step("pay", receiver.url)])
    run = server.start_run("job")
    (call,) = model.wait_for(1)

    assert cancel_running(server, run)["cost_usd"] > 0

    eventually(lambda: call.hung_up)
    assert (len(model.calls()), receiver.calls()) == (1, [])


def test_cancel_after_an_approval_records_the_write_as_unknown(server, receiver):
    pay = write_step("pay", receiver.on("/pay", hold()), approval=True, idempotent=True)
    run = server.run_steps([pay, write_step("mail", receiver.url + "/mail")])
    server.approve(server.pending(run))
    (call,) = receiver.wait_for(1)

    pay = step_of(cancel_running(server, run), "pay")

    assert (pay["status"], pay["outcome_unknown"]) == ("cancelled", True)
    eventually(lambda: call.hung_up)
    assert paths(receiver) == ["/pay"]


def test_cancel_during_a_backoff_makes_no_further_attempt(server, receiver):
    get = read_step("get", receiver.on("/get", 503), retry={"attempts": 3, "backoff": "10m"})
    server.save("job", steps=[get])
    run = server.start_run("job")
    eventually(lambda: server.transcript(run, "retry"))
    assert server.get_run(run)["status"] == "running"

    expect(server.cancel(run), 200, 202)

    server.wait_for(run, "cancelled")
    assert len(receiver.calls()) == 1


def test_an_acknowledged_cancel_outlives_a_kill(server, receiver):
    server.save("job", steps=[write_step("pay", receiver.on("/pay", hold()), idempotent=True)])
    run = server.start_run("job")
    receiver.wait_for(1)

    expect(server.cancel(run), 202)
    server.restart()

    server.wait_for(run, "cancelled")
    assert len(receiver.calls()) == 1


def test_cancel_racing_an_approval_always_ends_in_cancelled(server, receiver):
    server.save("job", steps=[write_step("pay", receiver.url, approval=True), gate()])
    for _ in range(10):
        run = server.run("job")
        urls = [
            f"/v1/runs/{run['id']}/cancel",
            f"/v1/approvals/{server.pending(run)['id']}/approve",
        ]

        cancel, approve = at_once(2, lambda index, urls=urls: server.post(urls[index]))

        expect(cancel, 200, 202)
        expect(approve, 200, 409)
        server.wait_for(run, "cancelled")
        assert len(server.transcript(run, "call")) <= (approve.status_code == 200)
    assert server.approvals(status="pending") == []


def test_a_retry_reuses_finished_steps_and_keeps_the_key_of_the_unfinished_write(
    server, receiver, model
):
    model.save_to(server)
    steps = [
        {"id": "think", "agent": {"prompt": "Think"}},
        write_step("pay", receiver.url + "/pay"),
        write_step("mail", receiver.on("/mail", 422, 422, 200), "{{ steps.think.output }}"),
    ]
    failed = server.run_steps(steps, {"n": 1})
    server.restart()

    again = expect(server.retry(failed), 200)
    failure_of(again, step="mail")
    done = expect(server.retry(again), 200)

    assert (done["status"], done["stimulus"], done["cost_usd"]) == ("succeeded", {"n": 1}, 0)
    assert (again["retry_of"], done["retry_of"]) == (failed["id"], again["id"])
    assert step_of(done, "pay")["output"] == step_of(failed, "pay")["output"]
    assert paths(receiver) == ["/pay", "/mail", "/mail", "/mail"]
    assert len({(call.key, call.body) for call in receiver.calls("/mail")}) == 1
    assert len(model.calls()) == 1
    ends = server.transcript(done, "step_finished")
    assert [entry["step"] for entry in ends if entry.get("reused")] == ["think", "pay"]
    assert server.get_run(failed) == failed


def test_a_retry_reuses_finished_items(server, receiver):
    receiver.on("/b", 422, 200)
    failed = server.run_steps([loop_of_writes(receiver, ["a", "b", "c"])])
    assert len(output_of(expect(server.retry(failed), 200))) == 3
    assert paths(receiver) == ["/a", "/b", "/b", "/c"]


def test_a_retry_runs_the_mended_definition(server, receiver):
    pay = write_step("pay", receiver.url)
    failed = server.run_steps([pay, {"id": "say", "set": "{{ stimulus.nmae }}"}], {"name": "x"})
    server.save("job", steps=[pay, {"id": "say", "set": "{{ stimulus.name }}"}])

    done = expect(server.retry(failed), 200)

    assert (done["version"], output_of(done)) == (2, "x")
    assert len(receiver.calls()) == 1


def test_a_retry_asks_again_what_was_rejected(server, receiver):
    run = server.run_steps([write_step("pay", receiver.url, approval=True)])
    server.reject(server.pending(run))

    again = expect(server.retry(server.finished(run)), 202)

    assert server.pending(again)["kind"] == "step"
    assert receiver.calls() == []


def test_a_retry_of_a_write_in_doubt_keeps_its_key(server, receiver):
    pay = write_step("pay", receiver.on("/pay", drop(), 200), on_interrupt="fail")
    output_of(expect(server.retry(server.run_steps([pay]), repeat_writes=True), 200))
    first, second = receiver.calls()
    assert first.key == second.key


def test_from_step_repeats_a_finished_write_only_when_told_to(server, receiver):
    steps = [write_step("pay", receiver.url + "/pay"), read_step("look", receiver.url + "/look")]
    run = server.run_steps(steps)

    problem(server.retry(run), 409)
    problem(server.retry(run, from_step="nothing"), 422)
    assert "repeat_writes" in problem(server.retry(run, from_step="pay"), 409)["detail"]
    run = expect(server.retry(run, from_step="look"), 200)
    output_of(run)
    assert paths(receiver) == ["/pay", "/look", "/look"]

    output_of(expect(server.retry(run, from_step="pay", repeat_writes=True), 200))
    first, second = receiver.calls("/pay")
    assert first.key != second.key  # With the old key the service would ignore it.


def test_from_step_sees_the_writes_inside_a_loop_and_those_of_earlier_retries(server, receiver):
    steps = [loop_of_writes(receiver, ["a"]), read_step("look", receiver.on("/look", 404, 200))]
    failed = server.run_steps(steps)
    done = expect(server.retry(failed), 200)

    for run in (failed, done):
        problem(server.retry(run, from_step="loop"), 409)
    assert "loop[0].send" in problem(server.retry(done, from_step="loop"), 409)["detail"]
    assert len(receiver.calls("/a")) == 1


def test_an_unfinished_run_cannot_be_retried(server):
    problem(server.retry(server.run_steps([gate()])), 409)


def test_bulk_cancel_takes_one_automations_runs_by_status(server):
    bystander = server.run_steps([gate()], name="other")
    server.save("job", steps=[gate()], concurrency={"limit": 2})
    for _ in range(7):
        server.start_run("job")
    eventually(lambda: len(server.runs("job", status="awaiting_approval")) == 2)

    def cancel_all(**body):
        return expect(server.post("/v1/runs/cancel", {"automation": "job", **body}), 200)["count"]

    assert cancel_all(status="queued") == 5
    assert len(server.runs("job", status="awaiting_approval")) == 2
    for _ in range(3):
        server.start_run("job")
    assert cancel_all() == 5
    eventually(lambda: len(server.runs("job", status="cancelled")) == 10)
    assert len(server.approvals(automation="job")) == 2  # No queued run slipped into a freed slot.
    assert cancel_all() == 0
    assert server.get_run(bystander) == bystander
    problem(server.post("/v1/runs/cancel", {}), 422)
    problem(server.post("/v1/runs/cancel", {"automation": "nothing"}), 404)


def test_bulk_retry_takes_each_failed_run_once(server, receiver):
    url = receiver.on("/pay", 200, 422, 422, 422, 200)
    server.save("job", steps=[write_step("pay", url, "{{ stimulus }}")])
    failed = [server.run("job", {"n": number}) for number in range(4)][1:]

    assert expect(server.post("/v1/runs/retry", {"automation": "job"}), 200) == {"count": 3}

    eventually(lambda: len(server.runs("job", status="succeeded")) == 4)
    assert {run["retry_of"] for run in server.runs("job")} == {None, *(one["id"] for one in failed)}
    assert sorted(call.json["n"] for call in receiver.calls()) == [0, 1, 1, 2, 2, 3, 3]
    assert expect(server.post("/v1/runs/retry", {"automation": "job"}), 200) == {"count": 0}
