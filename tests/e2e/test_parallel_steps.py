"""`parallel` runs its branches at the same time."""

from controls import loop, make_dry_run
from flows import (
    CARD,
    MASK,
    await_event,
    bodies,
    code,
    endings,
    fail,
    hidden_card,
    parallel,
    paths,
    post,
    refusal,
    repeat,
    value,
    when,
)
from hiding import assert_hidden
from support import Reply, drop, eventually, expect, hold, step_of
from support.steps import failure_of, gate, output_of, read_step


def test_branches_run_at_once_and_their_steps_can_be_named_afterwards(server, receiver):
    held = hold(Reply(body={"n": 1}))
    both = parallel(
        slow=[
            read_step("get", receiver.on("/get", held)),
            code("a", "return steps.get.output.body"),
        ],
        quick=[loop([1, 2], post(receiver, "send", {"n": "{{= item }}"})), value("b", "second")],
        hidden=[hidden_card(receiver)],
        none=[value("c", 1, **when("{{= false }}"))],
    )
    body = ["{{ steps.both.output.hidden.body.number }}", "{{ steps.b.output }}"]
    server.save("job", steps=[both, post(receiver, "after", body)])
    run = server.start_run("job")

    receiver.wait_for(2, "/send")
    assert receiver.calls("/after") == []
    held.release()

    output = step_of(server.wait_for(run, "succeeded"), "both")["output"]
    assert output == {"slow": {"n": 1}, "quick": "second", "hidden": MASK, "none": None}
    assert bodies(receiver, "/after") == [[CARD, "second"]]
    assert_hidden(server, CARD)


def test_what_cannot_work_is_refused_on_save(server):
    first, other = value("first", 1), value("other", "{{= steps.first.output }}")

    assert "a name and a list" in refusal(server, [parallel()])
    assert "a name and a list" in refusal(server, [{"id": "both", "parallel": [[first]]}])
    assert "at least one" in refusal(server, [parallel(a=[first], b=[])])
    assert "another branch" in refusal(server, [parallel(a=[first], b=[other])])
    assert "inside `parallel`" in refusal(server, [parallel(a=[{"id": "done", "stop": 1}])])


def test_a_failed_branch_lets_calls_finish_and_a_retry_does_the_rest(server, receiver):
    held, failing = hold(), hold(Reply(400))
    receiver.on("/slow", held)
    both = parallel(
        calls=[post(receiver, "slow"), post(receiver, "next")],
        asks=[post(receiver, "asked", approval=True)],
        fails=[read_step("check", receiver.on("/check", failing, 200))],
    )
    server.save("job", steps=[both])
    run = server.start_run("job")
    asked = server.pending(run)
    receiver.wait_for(2)

    failing.release()
    eventually(lambda: server.read(f"/v1/approvals/{asked['id']}")["status"] == "cancelled")
    assert server.get_run(run)["status"] == "running"
    held.release()

    failure_of(server.finished(run), step="both.check")
    assert endings(server, run) == {
        "both.check": "failed",
        "both.asked": "cancelled",
        "both.slow": "succeeded",
        "both": "failed",
    }
    again = expect(server.retry(run), 202)
    server.approve(server.pending(again))
    assert list(output_of(server.finished(again))) == ["calls", "asks", "fails"]
    assert sorted(paths(receiver)) == ["/asked", "/check", "/check", "/next", "/slow"]


def test_a_failed_branch_ends_every_kind_of_wait_in_the_others(server, receiver):
    both = parallel(
        {"on_error": "continue"},
        event=[await_event("event")],
        items=[loop([1, 2, 3], {"id": "nap", "wait": {"for": "1h"}}, on_error="continue")],
        rounds=[repeat("steps.no.output == true", value("no", False), every="1h")],
        tests=[await_event("tested", **when("{{= true }}"))],
        computes=[{"id": "computed", "wait": {"for": "{{= 1 }}h"}}],
        writes=[post(receiver, "late", **when("{{= true }}"))],
        fails=[fail()],
    )
    after = value("after", ["{{ steps.both.status }}", "{{ steps.event.status }}"])

    run = server.run_steps([both, after])

    assert output_of(run) == ["failed", "cancelled"]
    assert [warning["step"] for warning in run["warnings"]] == ["both.boom"]
    assert receiver.calls() == []


def test_it_outlives_a_kill_and_waits_for_a_write_in_doubt(server, receiver):
    receiver.on("/charge", drop())
    both = parallel(
        pays=[post(receiver, "charge"), post(receiver, "never")],
        fails=[await_event("hold"), fail()],
    )
    run = server.run_steps([both])
    doubt = server.pending(run)
    server.restart()

    expect(server.send_event(run, "go"), 202)

    eventually(lambda: "both.boom" in endings(server, run), what="the failure")
    assert (doubt["kind"], server.pending(run)["id"]) == ("in_doubt", doubt["id"])
    server.approve(doubt, skip=True)
    failure_of(server.finished(run), step="both.boom")
    assert paths(receiver) == ["/charge"]


def test_a_cancel_a_rejection_and_a_timeout_end_all_branches(server, receiver):
    receiver.on("/get", hold())
    branches = {"asks": [gate()], "waits": [await_event("hold")]}
    server.save(
        "job", steps=[parallel(**branches, calls=[read_step("get", receiver.url + "/get")])]
    )
    cancelled, rejected = server.start_run("job"), server.start_run("job")
    receiver.wait_for(2)

    expect(server.cancel(cancelled), 200, 202)
    server.reject(server.pending(rejected))
    slow = server.run_steps([parallel({"timeout": "50ms"}, **branches)], name="slow")

    for run in (cancelled, rejected):
        server.wait_for(run, "cancelled")
        assert set(endings(server, run).values()) == {"cancelled"}
    assert "`parallel`" in failure_of(server.finished(slow), "timeout")
    assert server.approvals(status="pending") == []


def test_a_dry_run_skips_only_what_needs_a_write(server, receiver):
    both = parallel(writes=[post(receiver, "send")], reads=[value("known", 5)])
    uses = [value("all", "{{ steps.both.output }}"), value("one", "{{ steps.known.output }}")]
    server.save("job", steps=[both, *uses])

    run = make_dry_run(server)

    assert (output_of(run), step_of(run, "all")["status"]) == (5, "skipped")
    assert receiver.calls() == []
