"""`on_failure`: the steps that follow a run's failure."""

from controls import act, loop, make_dry_run, save_shop
from flows import (
    CARD,
    await_event,
    bodies,
    code,
    fail,
    hidden_card,
    parallel,
    paths,
    post,
    refusal,
    value,
)
from hiding import assert_hidden
from support import Reply, drop, expect, hold, problem
from support.steps import failure_of, gate, output_of, read_step


def test_they_see_the_error_and_the_steps_and_the_run_still_fails(server, receiver):
    receiver.on("/start", Reply(body={"job": 7}))
    steps = [
        post(receiver, "start"),
        hidden_card(receiver),
        fail(
            message="no good: {{ steps.card.output.body.number }}", **{"if": "stimulus.bad == true"}
        ),
        value("never", 1),
    ]
    report = {
        "error": "{{ run.error }}",
        "job": "{{ steps.start.output.body.job }}",
        "statuses": "{{ steps.sum_up.output }}",
    }
    sum_up = code("sum_up", "return [steps.boom.status, steps.never.status, run.error.step]")
    server.save("job", steps=steps, on_failure=[sum_up, post(receiver, "report", report)])

    good, bad = server.run("job", {"bad": False}), server.run("job", {"bad": True})

    assert output_of(good) == 1
    failure_of(bad, step="boom")
    statuses = ["failed", "skipped", "boom"]
    assert bodies(receiver, "/report") == [{"error": bad["error"], "job": 7, "statuses": statuses}]
    assert [step["id"] for step in bad["steps"]] == ["start", "card", "boom"]
    assert [step["status"] for step in bad["on_failure"]] == ["succeeded"] * 2
    assert (bad["output"], bad["warnings"]) == (None, [])
    assert_hidden(server, CARD)


def test_what_cannot_work_is_refused_on_save(server):
    one = [value("one", 1)]

    assert "only in" in refusal(server, [value("one", "{{ run.error }}")])
    assert "`stop`" in refusal(server, one, on_failure=[{"id": "done", "stop": 1}])
    assert "another step" in refusal(server, one, on_failure=one)
    tidy = [value("tidy", 1)]
    assert "later" in refusal(server, one, on_failure=tidy, output="{{ steps.tidy.output }}")


def test_every_failure_starts_them_and_no_cancel_does(server, receiver):
    save_shop(server, receiver)
    tell = [post(receiver, "tell", {"cause": "{{= run.error.cause }}"})]
    no_notes = [{"rule": "No notes", "match": 'tool == "note"'}]
    cases = {
        "guardrail": {"steps": [act("note")], "guardrails": no_notes},
        "wall_clock_cap": {"steps": [await_event("hold")], "budget": {"wall_clock": "100ms"}},
        "cost_cap": {"steps": [act("lookup")], "budget": {"cost_usd": 0.001}},
        "step_error": {"steps": [value("one", 1)], "output": "{{= stimulus.a.b }}"},
    }
    for cause, definition in cases.items():
        failure_of(server.finished(server.run_steps(**definition, on_failure=tell)), cause)

    server.save("job", steps=[gate()], on_failure=tell)
    cancelled, rejected = server.run("job"), server.run("job")
    expect(server.cancel(cancelled), 200)
    server.reject(server.pending(rejected))

    assert [server.finished(run)["status"] for run in (cancelled, rejected)] == ["cancelled"] * 2
    assert bodies(receiver) == [{"cause": cause} for cause in cases]


def test_they_begin_once_calls_and_doubts_are_settled(server, receiver):
    held = hold()
    receiver.on("/slow", held)
    receiver.on("/charge", drop())
    both = parallel(a=[post(receiver, "slow")], b=[post(receiver, "charge")], c=[fail()])
    tidy = post(receiver, "tidy", {"slow": "{{ steps.slow.status }}"})
    server.save("job", steps=[both], on_failure=[tidy])
    run = server.start_run("job")
    doubt = server.pending(run)
    held.release()
    server.wait_for(run, "awaiting_approval")
    assert receiver.calls("/tidy") == []

    server.approve(doubt, skip=True)

    failure_of(server.finished(run), step="both.boom")
    assert bodies(receiver, "/tidy") == [{"slow": "succeeded"}]


def test_they_outlive_a_kill_and_their_own_end_never_hides_the_first_error(server, receiver):
    tidy = [post(receiver, "tidy", approval=True), fail("again", "so did this"), value("never", 1)]
    server.save("job", steps=[fail()], on_failure=tidy)
    approved, rejected, cancelled = (server.run("job") for _ in range(3))
    server.restart()

    server.approve(server.pending(approved))
    server.reject(server.pending(rejected))
    expect(server.cancel(cancelled), 200, 202)

    ended = [server.finished(run) for run in (approved, rejected, cancelled)]
    assert [failure_of(run, step="boom") for run in ended] == ["it broke"] * 3
    assert [len(run["warnings"]) for run in ended] == [1] * 3
    assert "so did this" in ended[0]["warnings"][0]["message"]
    dry = make_dry_run(server)
    failure_of(dry, step="boom")
    assert {one["step"] for one in server.transcript(dry, "rehearsed")} == {"on_failure.tidy"}
    assert paths(receiver) == ["/tidy"]


def test_once_they_have_written_a_retry_needs_from_step(server, receiver):
    check = read_step("check", receiver.on("/check", 400, 400, 400, 200))
    steps = [post(receiver, "start"), check]
    only_read = server.run_steps(steps, on_failure=[read_step("look", receiver.url + "/look")])
    server.save("job", steps=steps, on_failure=[post(receiver, "tidy")])
    wrote = expect(server.retry(only_read), 200)

    assert "on_failure.tidy" in problem(server.retry(wrote), 409)["detail"]
    again = expect(server.retry(wrote, from_step="check"), 200)
    output_of(expect(server.retry(again, from_step="check"), 200))

    first, second = receiver.calls("/tidy")
    assert first.key != second.key
    assert len(receiver.calls("/start")) == len(receiver.calls("/look")) == 1


def test_a_loop_can_be_finished_after_they_have_reported_its_failure(server, receiver):
    receiver.on("/charge", 200, 400, 200)
    charges = loop([1, 2, 3], post(receiver, "charge", {"n": "{{ item }}"}))
    failed = server.run_steps([charges], on_failure=[post(receiver, "tell")])

    output_of(expect(server.retry(failed, from_step="loop"), 200))

    assert [body["n"] for body in bodies(receiver, "/charge")] == [1, 2, 2, 3]
